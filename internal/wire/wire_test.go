package wire

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/binding"
	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"github.com/google/go-cmp/cmp"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Subscribers rely on these two. The signature was worked out with Python's hmac, not with this package.
const (
	goldenData      = `{"name":"my web","datacenter":"dc1","instances":[{"id":"web-1","node":{"name":"n1","address":"10.0.0.1"},"port":8080,"tags":["v1"],"weights":{"passing":1,"warning":1},"health":"passing"}],"changes":[{"node":"n1","id":"web-1","kind":"added","to":"passing"}],"catalog":{"size":3,"filter":"f00d"}}`
	goldenSignature = "v1-3VjbuMKBEnPeZPQnedRxUG_dLMSx-u8223FgoG3-qy8"
)

var (
	moment    = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	goldenKey = events.Keys{[]byte("secret")}
)

func goldenService() events.Service {
	instances := []events.Instance{{
		ID: "web-1", Node: events.Node{Name: "n1", Address: "10.0.0.1"}, Port: 8080, Tags: []string{"v1"}, Weights: events.Weights{Passing: 1, Warning: 1}, Health: events.Passing,
	}}
	return events.Service{
		Name: "my web", Origin: events.Origin{Datacenter: "dc1"}, Instances: instances, Changes: Diff(nil, instances), Catalog: events.Catalog{Size: 3, Filter: "f00d"},
	}
}

func envelope(eventType, subject string) Envelope {
	return Envelope{
		Type: eventType, Source: events.Source("mesh", "east"), Sequence: events.SequenceAt(moment), Datacenter: "dc1", Time: moment, Subject: subject,
	}
}

func asRequest(t *testing.T, e event.Event) *http.Request {
	t.Helper()
	request := httptest.NewRequest(http.MethodPost, "/", nil)
	if err := cehttp.WriteRequest(t.Context(), binding.ToMessage(&e), request); err != nil {
		t.Fatal(err)
	}
	return request
}

func TestGoldenWireForm(t *testing.T) {
	parts, err := SplitService(goldenService())
	if err != nil {
		t.Fatal(err)
	}
	e := envelope(events.TypeServiceRegistered, "my web")
	e.Health = goldenService().Health()
	request := asRequest(t, e.Wrap(goldenKey, parts...)[0])
	want := http.Header{
		"Content-Type":    {"application/json"},
		"Ce-Specversion":  {"1.0"},
		"Ce-Id":           {"01767225600000000000-1"},
		"Ce-Type":         {"dev.knative.consul.service.registered"},
		"Ce-Source":       {"/apis/v1/namespaces/mesh/consulsources/east"},
		"Ce-Subject":      {"my%20web"},
		"Ce-Time":         {"2026-01-01T00:00:00Z"},
		"Ce-Sequence":     {"01767225600000000000"},
		"Ce-Partitionkey": {"my%20web"},
		"Ce-Datacenter":   {"dc1"},
		"Ce-Health":       {"passing"},
		"Ce-Signature":    {goldenSignature},
	}
	if diff := cmp.Diff(want, request.Header); diff != "" {
		t.Error(diff)
	}
	if body, _ := io.ReadAll(request.Body); string(body) != goldenData {
		t.Errorf("the body is\n%s, want\n%s", body, goldenData)
	}
}

func TestVerify(t *testing.T) {
	old, fresh := []byte("old"), []byte("fresh")
	for _, test := range []struct {
		name            string
		signer, checker events.Keys
		alter           func(*event.Event)
		want            bool
	}{
		{"the same key", events.Keys{old}, events.Keys{old}, nil, true},
		{"the sender has a new key too", events.Keys{fresh, old}, events.Keys{old}, nil, true},
		{"the receiver has a new key too", events.Keys{old}, events.Keys{fresh, old}, nil, true},
		{"a Broker's extension", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.SetExtension("knativearrivaltime", "now") }, true},
		{"another key", events.Keys{old}, events.Keys{fresh}, nil, false},
		{"unsigned", nil, events.Keys{old}, nil, false},
		{"no keys at either end", nil, nil, nil, false},
		{"type", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.SetType(events.TypeServiceDeregistered) }, false},
		{"source", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.SetSource(events.Source("mesh", "west")) }, false},
		{"subject", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.SetSubject("db") }, false},
		{"sequence", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.SetExtension(events.ExtensionSequence, events.Sequence(1).String()) }, false},
		{"data", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.DataEncoded = append(e.DataEncoded, ' ') }, false},
		{"a byte moved between fields", events.Keys{old}, events.Keys{old}, func(e *event.Event) { e.SetSource(e.Source() + "w"); e.SetSubject("eb") }, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := envelope(events.TypeServiceSynced, "web").Wrap(test.signer, []byte("{}"))[0]
			if test.alter != nil {
				test.alter(&e)
			}
			if got := test.checker.Verify(&e); got != test.want {
				t.Errorf("got %t, want %t", got, test.want)
			}
		})
	}
}

func TestDiffAndHealth(t *testing.T) {
	instance := func(id string, port int, health events.Health) events.Instance {
		return events.Instance{ID: id, Port: port, Health: health}
	}
	before := []events.Instance{instance("a", 1, events.Passing), instance("b", 1, events.Passing), instance("c", 1, events.Passing), instance("d", 1, events.Passing)}
	after := []events.Instance{instance("b", 2, events.Passing), instance("c", 2, events.Critical), instance("d", 1, events.Passing), instance("e", 1, events.Maintenance)}
	want := []events.Change{
		{ID: "a", Kind: events.Removed, From: events.Passing}, {ID: "b", Kind: events.Updated, From: events.Passing, To: events.Passing},
		{ID: "c", Kind: events.HealthChanged, From: events.Passing, To: events.Critical}, {ID: "e", Kind: events.Added, To: events.Maintenance},
	}
	if diff := cmp.Diff(want, Diff(before, after)); diff != "" {
		t.Error(diff)
	}
	for want, instances := range map[events.Health][]events.Instance{events.Passing: before, events.Warning: after, events.Critical: after[3:]} {
		if got := (events.Service{Instances: instances}).Health(); got != want {
			t.Errorf("the health of %v is %s, want %s", instances, got, want)
		}
	}
	if got := (events.Service{Instances: []events.Instance{instance("a", 1, events.Warning)}}).Health(); got != events.Warning {
		t.Errorf("the health of one instance in warning is %s", got)
	}
}
