package watch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// rememberedEvents is several times what an agent keeps. An event that a lost permission hides for a while isn't new afterwards.
const rememberedEvents = 2048

func newUserEventTable(e *env, handler Handler, spec sources.UserEventWatch) *table[string, consul.UserEvent] {
	const name = "user events"
	var seen []string
	f := newFeed[string, consul.UserEvent](e, handler, name, nil)
	f.diff = func(origin events.Origin, before, after map[string]consul.UserEvent) (notifications []outbox.Notification) {
		if seen == nil {
			seen = slices.AppendSeq([]string{}, maps.Keys(before))
		}
		for _, fired := range slices.SortedFunc(maps.Values(after), func(a, b consul.UserEvent) int { return cmp.Compare(a.LTime, b.LTime) }) {
			if slices.Contains(seen, fired.ID) {
				continue
			}
			seen = append(seen, fired.ID)
			if allows(spec.Names, fired.Name) {
				notifications = append(notifications, newNotification(events.TypeEventFired, fired.Name, events.UserEvent{
					ID: fired.ID, Name: fired.Name, Origin: origin, Payload: fired.Payload, LamportTime: fired.LTime,
				}))
			}
		}
		seen = seen[max(len(seen)-rememberedEvents, 0):]
		return notifications
	}
	t := newTable(e, name, e.client.UserEvents, func(a, b consul.UserEvent) bool { return a.ID == b.ID })
	t.serve(f)
	return t
}
