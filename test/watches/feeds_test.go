package watches

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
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
		r.Must(err)
		stored, _, err := r.Client.KV().Get("app/big", nil)
		r.Must(err)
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

	r.StopAdapter()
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

	r.Must(r.Register(r.Ctx(), db, web))
	expectData(r, "node.joined vm-1", events.NodeChange{Node: first, Origin: dc1})
	r.Must(r.Put(r.Ctx(), &api.CatalogRegistration{Node: moved.Name, Address: moved.Address, NodeMeta: moved.Meta}))
	expectData(r, "node.changed vm-1", events.NodeChange{Node: moved, Origin: dc1, Previous: &first})
	r.Must(r.RemoveNode(r.Ctx(), "vm-1"))
	expectData(r, "node.left vm-1", events.NodeChange{Node: moved, Origin: dc1})
}

func TestChecks(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.watch("checks: {}")
	change := func(from, to events.Health) events.CheckChange {
		return events.CheckChange{ID: "service:web-1", Name: "alive", Node: "vm-1", Service: "web", ServiceID: "web-1", Origin: dc1, From: from, To: to}
	}

	r.Must(r.Register(r.Ctx(), web))
	expectData(r, "check.changed web", change("", events.Passing))
	chatty := web.Registration()
	chatty.Check.Output = "new output is no change"
	r.Must(r.Put(r.Ctx(), chatty))
	r.Must(r.Register(r.Ctx(), web.WithStatus(api.HealthCritical)))
	if e := expectData(r, "check.changed web", change(events.Passing, events.Critical)); e.Extensions()["health"] != "critical" {
		t.Errorf("the extensions are %v, want health: critical", e.Extensions())
	}
	r.Must(r.SetNodeStatus(r.Ctx(), "vm-1", api.HealthWarning))
	expectData(r, "check.changed vm-1", events.CheckChange{ID: "node", Name: "node alive", Node: "vm-1", Origin: dc1, To: events.Warning})

	r.StopAdapter()
	r.watch("checks: {services: [w*]}")
	r.Must(r.Register(r.Ctx(), db))
	r.Must(r.RemoveNode(r.Ctx(), "vm-1"))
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

	r.StopAdapter()
	r.start("{events: {}, consul: {datacenter: dc2}}")
	r.waitDoubtSaying(`only be read from an agent in the datacenter "dc2"`)
}
