package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/adapter/outbox"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// rememberedEvents is several times what an agent keeps. An event that a lost permission hides for a while isn't new afterwards.
const rememberedEvents = 2048

func userEventFeed(spec sources.UserEventWatch) feed {
	var seen []string
	return &tableFeed[string, consul.UserEvent]{
		name:    "user events",
		read:    func(conn *consul.Conn) reader[string, consul.UserEvent] { return conn.UserEvents },
		confirm: func(context.Context, *consul.Conn, map[string]consul.UserEvent, int) error { return nil }, // One that goes is no news.
		diff: func(origin events.Origin, before, after map[string]consul.UserEvent) (notices []outbox.Notice) {
			if seen == nil {
				seen = slices.AppendSeq([]string{}, maps.Keys(before))
			}
			for _, fired := range slices.SortedFunc(maps.Values(after), func(a, b consul.UserEvent) int { return cmp.Compare(a.LTime, b.LTime) }) {
				if slices.Contains(seen, fired.ID) {
					continue
				}
				if seen = append(seen, fired.ID); allows(spec.Names, fired.Name) {
					notices = append(notices, newNotice(events.TypeEventFired, fired.Name, events.UserEvent{
						ID: fired.ID, Name: fired.Name, Origin: origin, Payload: fired.Payload, LamportTime: fired.LTime,
					}))
				}
			}
			seen = seen[max(len(seen)-rememberedEvents, 0):]
			return notices
		},
	}
}
