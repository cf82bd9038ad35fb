package watch

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func newCheckTable(e *env, handler Handler, spec sources.CheckWatch) *table[consul.CheckKey, consul.Check] {
	const name = "checks"
	spelt := spellings{}
	f := newFeed(e, handler, name, func(key consul.CheckKey, check consul.Check) []consul.Permission {
		needs := []consul.Permission{{Resource: consul.NodeResource, Name: key.Node}}
		if check.Service != "" {
			needs = append(needs, consul.Permission{Resource: consul.ServiceResource, Name: spelt[check.Service]})
		}
		return needs
	})
	f.confirm = func(ctx context.Context, reply consul.Reply[map[consul.CheckKey]consul.Check], anyLeft bool) error {
		if err := spelt.learn(ctx, e.client, reply.Value); err != nil {
			return err
		}
		if err := confirmNodesShow(ctx, e.client, reply); err != nil || !anyLeft {
			return err
		}
		// Without service:read the services' checks vanish, and so does the list of services.
		_, err := e.client.Services(ctx, consul.Query{})
		return err
	}
	f.diff = func(origin events.Origin, before, after map[consul.CheckKey]consul.Check) []outbox.Notification {
		return diffChecks(origin, before, after, spec)
	}
	t := newTable(e, name, e.client.Checks, sameCheck)
	t.serve(f)
	return t
}

func sameCheck(a, b consul.Check) bool { return a == b }

// spellings holds each service's name as it was registered, since ACL rules mind the case.
type spellings map[string]string

func (s spellings) learn(ctx context.Context, client *consul.Client, checks map[consul.CheckKey]consul.Check) error {
	unknown := sets.New[string]()
	for _, check := range checks {
		if check.Service != "" && s[check.Service] == "" {
			unknown.Insert(check.Service)
		}
	}
	if unknown.Len() == 0 {
		return nil
	}
	listed, err := client.Services(ctx, consul.Query{})
	if err != nil {
		return err
	}
	for name := range unknown {
		s[name] = cmp.Or(listed.Value[name].Spelling, name)
	}
	return nil
}

func diffChecks(origin events.Origin, before, after map[consul.CheckKey]consul.Check, spec sources.CheckWatch) (notifications []outbox.Notification) {
	keys := sets.KeySet(before).Union(sets.KeySet(after)).UnsortedList()
	keys = slices.DeleteFunc(keys, func(key consul.CheckKey) bool { return before[key].Health == after[key].Health })
	slices.SortFunc(keys, func(a, b consul.CheckKey) int { return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.ID, b.ID)) })
	for _, key := range keys {
		check, exists := after[key]
		if !exists {
			check = before[key]
		}
		if len(spec.Services) > 0 && (check.Service == "" || !allows(spec.Services, check.Service)) {
			continue
		}
		notification := newNotification(events.TypeCheckChanged, cmp.Or(check.Service, key.Node), events.CheckChange{
			ID: key.ID, Name: check.Name, Node: key.Node, Service: check.Service, ServiceID: check.ServiceID,
			Origin: origin, From: before[key].Health, To: after[key].Health,
		})
		notification.Health = after[key].Health
		notifications = append(notifications, notification)
	}
	return notifications
}
