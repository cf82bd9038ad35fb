package watches

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

const (
	// testNodes leaves out the server, which updates its own node soon after each start.
	testNodes = "nodes: {names: [vm-*, metal-*]}"
	allFeeds  = "{keys: [{prefix: app/}], checks: {}, events: {}, " + testNodes + "}"

	readKeys = `key_prefix "app/" { policy = "read" }` + "\n"
)

func deny(resource, name string) string {
	return fmt.Sprintf("%s %q { policy = \"deny\" }\n", resource, name)
}

func TestRestartsAndOutages(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.put("app/old", nil)
	r.Must(r.Register(r.Ctx(), db))
	r.fire("old", nil)

	t.Log("A start sends nothing old")
	r.watch(allFeeds)
	r.put("app/new", nil)
	r.expect("key.put app/new")

	t.Log("What a sink misses comes later, under the same IDs")
	r.sinkDown.Store(true)
	refusedOnce := func(summary string) {
		r.Eventually(func() error {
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
	r.waitDoubtSaying("can't be reached")
	r.Must(r.Restart(r.Ctx()))
	r.put("app/later", nil)
	r.WaitNoDoubt()
	r.expect("key.put app/later")
}

func TestLostPermissionIsNotDeletion(t *testing.T) {
	t.Parallel()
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
			r.Must(r.Register(r.Ctx(), web))
			r.watch(c.spec)

			r.Must(r.Token.SetRules(r.Ctx(), c.narrowed))
			r.waitDoubtSaying(c.doubt)
			r.Must(r.Token.SetRules(r.Ctx(), c.rules))
			r.WaitNoDoubt()

			r.deleteKeys("app/a")
			r.Must(r.RemoveNode(r.Ctx(), "vm-1"))
			r.expect(c.removal)
		})
	}
}

func TestHiddenKeyCostsOnlyItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, readKeys)
	proxy := faultproxy.Start(t, r.HTTPAddress, faultproxy.Options{})
	r.put("app/hidden", nil)
	r.put("app/old", nil)
	r.watch(fmt.Sprintf("{consul: {address: %q}, keys: [{prefix: app/}]}", proxy.URL))
	r.Must(r.Token.SetRules(r.Ctx(), readKeys+deny("key", "app/hidden")))
	r.put("app/first", nil)
	r.expect("key.put app/first")
	r.waitDoubtSaying("key:read")

	began, reads := time.Now(), faultproxy.Path("/v1/kv/")
	time.Sleep(10 * time.Second)
	if count := proxy.Count(reads, faultproxy.Since(began)); count > 4 {
		t.Errorf("the keys were read %d times in 10 s with no change, want at most 4", count)
	}
	r.Eventually(func() error {
		if proxy.Count(reads, faultproxy.Blocking, faultproxy.Open) == 0 {
			return errors.New("no blocking query is open")
		}
		return nil
	})

	r.deleteKeys("app/old")
	r.expect("key.deleted app/old")
	r.put("app/second", nil)
	r.expect("key.put app/second")
	r.waitDoubtSaying("key:read")
}

func TestDeletedTreeCostsFewReads(t *testing.T) {
	t.Parallel()
	r := newRig(t, readKeys)
	proxy := faultproxy.Start(t, r.HTTPAddress, faultproxy.Options{})
	var want []string
	for n := range 200 {
		key := fmt.Sprintf("app/tree/%03d", n)
		r.put(key, nil)
		want = append(want, "key.deleted "+key)
	}
	r.watch(fmt.Sprintf("{consul: {address: %q}, keys: [{prefix: app/}]}", proxy.URL))
	r.deleteKeys("app/tree/")
	r.expect(want...)
	if count := proxy.Count(faultproxy.Path("/v1/kv/app/tree/")); count > 20 {
		t.Errorf("%d of the %d keys were looked up one by one, want at most 20", count, len(want))
	}
}
