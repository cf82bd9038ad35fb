package compat

import (
	"encoding/json"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

const signingKey = "a key for these tests alone"

func readEvents(t *testing.T, release pins.Release) (all []event.Event) {
	t.Helper()
	for line := range strings.Lines(release.Text) {
		var e event.Event
		must(t, json.Unmarshal([]byte(line), &e))
		all = append(all, e)
	}
	return all
}

// During an upgrade, a new sink gets the events of an old adapter.
func TestOldEventsAreRead(t *testing.T) {
	t.Parallel()
	releases, err := pins.Read("events.jsonl")
	must(t, err)
	for _, release := range releases {
		for _, e := range readEvents(t, release) {
			if !(events.Keys{[]byte(signingKey)}).Verify(&e) {
				t.Errorf("the signature of %s's %s is refused", release.Name, e.Type())
			}
			if !strings.Contains(e.Type(), ".service.") && !strings.Contains(e.Type(), ".catalog.") {
				continue
			}
			if _, err := events.Decode(&e); err != nil {
				t.Errorf("%s's %s is refused: %v", release.Name, e.Type(), err)
			}
		}
	}
}

func TestTheSameChangesGiveTheSameEvents(t *testing.T) {
	t.Parallel()
	today := oneOfEachType(t)
	if pins.Recording() != "" {
		var text []byte
		for _, e := range today {
			line, err := json.Marshal(e)
			must(t, err)
			text = append(append(text, line...), '\n')
		}
		must(t, pins.Record("events.jsonl", string(text)))
	}
	releases, err := pins.Read("events.jsonl")
	must(t, err)
	for _, release := range releases {
		if err := eventFacts(t, today).Keeps(eventFacts(t, readEvents(t, release))); err != nil {
			t.Errorf("this breaks the subscribers of %s:\n%v", release.Name, err)
		}
	}
}

func eventFacts(t *testing.T, all []event.Event) pins.Facts {
	t.Helper()
	facts := pins.Facts{}
	for _, e := range all {
		document, err := json.Marshal(e)
		must(t, err)
		must(t, facts.AddJSON(e.Type(), "", document))
		// These differ from run to run, so only their presence counts.
		for _, path := range []string{"id", "time", "sequence", "signature", "data.id", "data.modifyIndex", "data.lamportTime"} {
			if _, ok := facts[e.Type()][path]; ok {
				facts[e.Type()][path] = nil
			}
		}
	}
	return facts
}

// oneOfEachType plays a history to the adapter. A release may add to its end, but must not change it.
func oneOfEachType(t *testing.T) (all []event.Event) {
	adapter, agent, received := program(t, "adapter"), startConsul(t, consul.Options{}), &recorder.Recorder{}
	sink := httptest.NewServer(received)
	t.Cleanup(sink.Close)
	wait := func(eventType, subject string, containing ...string) {
		t.Helper()
		e, err := received.Wait(step(t), recorder.Is(eventType, subject), func(e recorder.Event) bool {
			return strings.Contains(string(e.Data()), strings.Join(containing, ""))
		})
		must(t, err)
		all = append(all, e.Event)
	}
	run(t, adapter, "K_SINK="+sink.URL, "CONSUL_HTTP_ADDR="+agent.HTTPAddress,
		"SIGNING_KEYS_DIR="+filepath.Dir(writeFile(t, "key", []byte(signingKey))),
		`CONSUL_SOURCE_SPEC={resyncPeriod: 1s, services: {include: [web]}, keys: [{prefix: app/, includeValues: true}],
			nodes: {names: [vm]}, checks: {services: [web]}, events: {names: [deploy]}}`)
	// What a watch finds on its first read is no news. A second listing leaves all of them time for that read.
	first, err := received.Wait(step(t), recorder.Is("catalog.listed", ""))
	must(t, err)
	_, err = received.Wait(step(t), recorder.Is("catalog.listed", ""), recorder.Since(first.Arrived))
	must(t, err)

	web := consul.Instance{
		Service: "web", ID: "web-1", Node: "vm", Address: "192.0.2.1", Port: 8080, Tags: []string{"blue"}, Meta: map[string]string{"version": "v1"},
	}
	must(t, agent.Register(step(t), web))
	wait("service.registered", "web")
	wait("node.joined", "vm")
	wait("check.changed", "", `"passing"`)
	wait("catalog.listed", "", `"web"`)
	wait("service.synced", "web", `"passing"`)
	must(t, agent.SetStatus(step(t), web, "critical"))
	wait("service.updated", "web", `"critical"`)
	must(t, agent.Deregister(step(t), web))
	wait("service.deregistered", "web")
	moved := web.Registration()
	moved.Address, moved.Service, moved.Check = "192.0.2.2", nil, nil
	must(t, agent.Put(step(t), moved))
	wait("node.changed", "vm")
	must(t, agent.RemoveNode(step(t), "vm"))
	wait("node.left", "vm")
	must(t, agent.PutKey(step(t), "app/my key", []byte("on")))
	wait("key.put", "")
	must(t, agent.DeleteKeys(step(t), "app/"))
	wait("key.deleted", "")
	_, err = agent.FireEvent(step(t), "deploy", []byte("v2"))
	must(t, err)
	wait("event.fired", "deploy")
	return all
}
