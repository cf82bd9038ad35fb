package watches

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

var (
	dc1 = events.Origin{Datacenter: "dc1"}
	web = consul.Instance{Service: "Web", ID: "web-1", Node: "vm-1", Address: "192.0.2.1", Port: 80}
	db  = consul.Instance{Service: "db", ID: "db-1", Node: "metal-1", Address: "192.0.2.2", Port: 80}
)

func TestKeys(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.put("app/old", []byte("1"))
	r.watch("keys: [{prefix: ' /app/', includeValues: true}, {key: secret}]")
	anyIndex := cmpopts.IgnoreFields(events.Key{}, "ModifyIndex")

	binary := []byte{0, 0xff, 0xfe, '\n'}
	r.put("application", nil)
	r.put("app/a b\né?#%", binary)
	expectData(r, "key.put app/a%20b%0A%C3%A9?#%25", events.Key{Key: "app/a b\né?#%", Origin: dc1, Size: 4, Value: binary}, anyIndex)
	r.deleteKeys("app/a")
	expectData(r, "key.deleted app/a%20b%0A%C3%A9?#%25", events.Key{Key: "app/a b\né?#%", Origin: dc1}, anyIndex)

	for size, want := range map[int]events.Key{170 << 10: {Value: bytes.Repeat([]byte{1}, 170<<10)}, 190 << 10: {ValueOmitted: events.TooLarge}} {
		_, err := r.Client.KV().Put(&api.KVPair{Key: "app/big", Value: bytes.Repeat([]byte{1}, size), Flags: 7}, nil)
		r.must(err)
		stored, _, err := r.Client.KV().Get("app/big", nil)
		r.must(err)
		want.Key, want.Origin, want.Size, want.Flags, want.ModifyIndex = "app/big", dc1, size, 7, stored.ModifyIndex
		expectData(r, "key.put app/big", want)
	}

	r.put("secrets", nil)
	r.put("secret", []byte("hunter2"))
	expectData(r, "key.put secret", events.Key{Key: "secret", Origin: dc1, Size: 7, ValueOmitted: events.NotRequested}, anyIndex)
	r.deleteKeys("secret")
	r.expect("key.deleted secret")
	r.put("app//odd", nil)
	r.expect("key.put app//odd")
	r.deleteKeys("app/")
	r.expect("key.deleted app//odd", "key.deleted app/big", "key.deleted app/old")

	r.stop()
	r.watch("keys: [{prefix: /}]")
	r.put("anything", nil)
	r.expect("key.put anything")
}

func TestNodes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.watch("nodes: {names: [VM-*]}")
	first := events.Node{Name: "vm-1", Address: "192.0.2.1"}
	moved := events.Node{Name: "vm-1", Address: "192.0.2.9", Meta: map[string]string{"rack": "4"}}

	r.must(r.Register(r.ctx(), db, web))
	expectData(r, "node.joined vm-1", events.NodeChange{Node: first, Origin: dc1})
	r.must(r.Put(r.ctx(), &api.CatalogRegistration{Node: moved.Name, Address: moved.Address, NodeMeta: moved.Meta}))
	expectData(r, "node.changed vm-1", events.NodeChange{Node: moved, Origin: dc1, Previous: &first})
	r.removeNode("vm-1")
	expectData(r, "node.left vm-1", events.NodeChange{Node: moved, Origin: dc1})
}

func TestChecks(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.watch("checks: {}")
	change := func(from, to events.Health) events.CheckChange {
		return events.CheckChange{ID: "service:web-1", Name: "alive", Node: "vm-1", Service: "web", ServiceID: "web-1", Origin: dc1, From: from, To: to}
	}

	r.must(r.Register(r.ctx(), web))
	expectData(r, "check.changed web", change("", events.Passing))
	chatty := web.Registration()
	chatty.Check.Output = "new output is no change"
	r.must(r.Put(r.ctx(), chatty))
	r.must(r.Register(r.ctx(), web.WithStatus(api.HealthCritical)))
	if e := expectData(r, "check.changed web", change(events.Passing, events.Critical)); e.Extensions()["health"] != "critical" {
		t.Errorf("the extensions are %v, want health: critical", e.Extensions())
	}
	r.must(r.SetNodeStatus(r.ctx(), "vm-1", api.HealthWarning))
	expectData(r, "check.changed vm-1", events.CheckChange{ID: "node", Name: "node alive", Node: "vm-1", Origin: dc1, To: events.Warning})

	r.stop()
	r.watch("checks: {services: [w*]}")
	r.must(r.Register(r.ctx(), db))
	r.removeNode("vm-1")
	expectData(r, "check.changed web", change(events.Critical, ""))
}

func TestUserEvents(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.watch("events: {names: [deploy-*]}")
	id := r.fire("deploy-web", []byte{0, 0xff})
	expectData(r, "event.fired deploy-web", events.UserEvent{ID: id, Name: "deploy-web", Origin: dc1, Payload: []byte{0, 0xff}},
		cmpopts.IgnoreFields(events.UserEvent{}, "LamportTime"))

	// The list's index is a hash, so it falls about as often as it grows.
	var want []string
	for i := range 20 {
		r.fire("restart", nil)
		r.fire(fmt.Sprint("deploy-", i), nil)
		want = append(want, fmt.Sprint("event.fired deploy-", i))
	}
	r.expect(want...)

	r.stop()
	r.begin("{events: {}, consul: {datacenter: dc2}}")
	r.waitDoubt(`only an agent of the datacenter "dc2"`)
}

const (
	// testNodes leaves out the server, which updates its own node soon after each start.
	testNodes = "nodes: {names: [vm-*, metal-*]}"
	allFeeds  = "{keys: [{prefix: app/}], checks: {}, events: {}, " + testNodes + "}"
)

func TestRestartsAndOutages(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.put("app/old", nil)
	r.must(r.Register(r.ctx(), db))
	r.fire("old", nil)

	t.Log("A start sends nothing old")
	r.watch(allFeeds)
	r.put("app/new", nil)
	r.expect("key.put app/new")

	t.Log("What a sink misses comes later, under the same IDs")
	r.sinkDown.Store(true)
	refusedOnce := func(summary string) {
		r.eventually(func() error {
			r.mu.Lock()
			defer r.mu.Unlock()
			if !slices.Contains(summarize(r.refused), summary) {
				return fmt.Errorf("%s was not tried", summary)
			}
			return nil
		})
	}
	r.put("app/missed", nil)
	refusedOnce("key.put app/missed")
	r.deleteKeys("app/missed")
	refusedOnce("key.deleted app/missed")
	r.fire("missed", nil)
	refusedOnce("event.fired missed")
	r.sinkDown.Store(false)
	for _, e := range r.expect("key.put app/missed", "key.deleted app/missed", "event.fired missed") {
		if !slices.ContainsFunc(r.refused, func(first event.Event) bool { return first.ID() == e.ID() }) {
			t.Errorf("%s came under a new ID", e.Type())
		}
	}

	t.Log("Consul's own restart is no news")
	r.Stop()
	r.waitDoubt("can't be reached")
	r.must(r.Restart(r.ctx()))
	r.put("app/later", nil)
	r.waitDoubt("")
	r.expect("key.put app/later")
}

func TestLostPermissionIsNotDeletion(t *testing.T) {
	t.Parallel()
	const readKeys = `key_prefix "app/" { policy = "read" }` + "\n"
	deny := func(resource, name string) string {
		return fmt.Sprintf("%s %q { policy = \"deny\" }\n", resource, name)
	}
	for name, c := range map[string]struct{ spec, rules, narrowed, doubt, removal string }{
		"all keys":       {"keys: [{prefix: app/}]", readKeys, consul.ReadNodes, "key:read", "key.deleted app/a"},
		"one of keys":    {"keys: [{prefix: app/}]", readKeys, readKeys + deny("key", "app/a"), "key:read", "key.deleted app/a"},
		"an odd key":     {"keys: [{prefix: app/}]", readKeys, readKeys + deny("key", "app//b"), "key:read", "key.deleted app/a"},
		"the one key":    {"keys: [{key: app/a}]", readKeys, consul.ReadNodes, "rejects the token", "key.deleted app/a"},
		"all nodes":      {testNodes, consul.ReadNodes, readKeys, "node:read", "node.left vm-1"},
		"one of nodes":   {testNodes, consul.ReadNodes, consul.ReadNodes + deny("node", "vm-1"), "node:read", "node.left vm-1"},
		"node's checks":  {"checks: {}", consul.ReadCatalog, consul.ReadCatalog + deny("node", "vm-1"), "node:read", "check.changed web"},
		"all services'":  {"checks: {}", consul.ReadCatalog, consul.ReadNodes, "service:read", "check.changed web"},
		"service checks": {"checks: {}", consul.ReadCatalog, consul.ReadCatalog + deny("service", "Web"), "service:read", "check.changed web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.rules)
			r.put("app/a", nil)
			r.put("app//b", nil)
			r.must(r.Register(r.ctx(), web))
			r.watch(c.spec)

			r.must(r.token.SetRules(r.ctx(), c.narrowed))
			r.waitDoubt(c.doubt)
			r.must(r.token.SetRules(r.ctx(), c.rules))
			r.waitDoubt("")

			r.deleteKeys("app/a")
			r.removeNode("vm-1")
			r.expect(c.removal)
		})
	}
}

func TestHiddenKeyCostsOnlyItself(t *testing.T) {
	t.Parallel()
	const rules = `key_prefix "app/" { policy = "read" }` + "\n"
	r := newRig(t, rules)
	r.put("app/hidden", nil)
	r.watch("keys: [{prefix: app/}]")
	r.must(r.token.SetRules(r.ctx(), rules+`key "app/hidden" { policy = "deny" }`))
	r.put("app/first", nil)
	r.expect("key.put app/first")
	r.waitDoubt("key:read")
	r.put("app/second", nil)
	r.expect("key.put app/second")
}
