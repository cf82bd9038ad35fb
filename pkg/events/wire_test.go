package events

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/binding"
	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"github.com/google/go-cmp/cmp"
)

// Subscribers rely on these two. The signature was worked out with Python's hmac, not with this package.
const (
	goldenData      = `{"name":"my web","datacenter":"dc1","instances":[{"id":"web-1","node":{"name":"n1","address":"10.0.0.1"},"port":8080,"tags":["v1"],"weights":{"passing":1,"warning":1},"health":"passing"}],"changes":[{"node":"n1","id":"web-1","kind":"added","to":"passing"}],"catalog":{"size":3,"filter":"f00d"}}`
	goldenSignature = "v1-3VjbuMKBEnPeZPQnedRxUG_dLMSx-u8223FgoG3-qy8"
)

var (
	moment    = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	goldenKey = Keys{[]byte("secret")}
)

func goldenService() Service {
	instances := []Instance{{
		ID: "web-1", Node: Node{Name: "n1", Address: "10.0.0.1"}, Port: 8080, Tags: []string{"v1"}, Weights: Weights{1, 1}, Health: Passing,
	}}
	return Service{
		Name: "my web", Origin: Origin{Datacenter: "dc1"}, Instances: instances, Changes: Diff(nil, instances), Catalog: Catalog{Size: 3, Filter: "f00d"},
	}
}

func envelope(eventType, subject string) Envelope {
	return Envelope{
		Type: eventType, Source: Source("mesh", "east"), Sequence: SequenceAt(moment), Datacenter: "dc1", Time: moment, Subject: subject,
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
	parts, err := goldenService().Split()
	if err != nil {
		t.Fatal(err)
	}
	e := envelope(TypeServiceRegistered, "my web")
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
		signer, checker Keys
		alter           func(*event.Event)
		want            bool
	}{
		{"the same key", Keys{old}, Keys{old}, nil, true},
		{"the sender has a new key too", Keys{fresh, old}, Keys{old}, nil, true},
		{"the receiver has a new key too", Keys{old}, Keys{fresh, old}, nil, true},
		{"a Broker's extension", Keys{old}, Keys{old}, func(e *event.Event) { e.SetExtension("knativearrivaltime", "now") }, true},
		{"another key", Keys{old}, Keys{fresh}, nil, false},
		{"unsigned", nil, Keys{old}, nil, false},
		{"no keys at either end", nil, nil, nil, false},
		{"type", Keys{old}, Keys{old}, func(e *event.Event) { e.SetType(TypeServiceDeregistered) }, false},
		{"source", Keys{old}, Keys{old}, func(e *event.Event) { e.SetSource(Source("mesh", "west")) }, false},
		{"subject", Keys{old}, Keys{old}, func(e *event.Event) { e.SetSubject("db") }, false},
		{"sequence", Keys{old}, Keys{old}, func(e *event.Event) { e.SetExtension(ExtensionSequence, Sequence(1).String()) }, false},
		{"data", Keys{old}, Keys{old}, func(e *event.Event) { e.DataEncoded = append(e.DataEncoded, ' ') }, false},
		{"a byte moved between fields", Keys{old}, Keys{old}, func(e *event.Event) { e.SetSource(e.Source() + "w"); e.SetSubject("eb") }, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := envelope(TypeServiceSynced, "web").Wrap(test.signer, []byte("{}"))[0]
			if test.alter != nil {
				test.alter(&e)
			}
			if got := test.checker.Verify(&e); got != test.want {
				t.Errorf("got %t, want %t", got, test.want)
			}
		})
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"web-1.a/b": "web-1.a/b", " a ": "%20a%20", "a\r\nX: y": "a%0D%0AX:%20y", "50%": "50%25", `"q"`: "%22q%22",
		"\x1b[2J\x7f\x00": "%1B[2J%7F%00", "é\xff": "%C3%A9%FF",
	} {
		if back, _ := url.PathUnescape(Escape(text)); Escape(text) != want || back != text {
			t.Errorf("Escape(%q) = %q, want %q", text, Escape(text), want)
		}
	}
	if got, want := Escape(strings.Repeat(" ", 5000)), strings.Repeat("%20", 342); got != want {
		t.Errorf("a long text gives %d bytes, want %d", len(got), len(want))
	}
}

func TestSequenceNext(t *testing.T) {
	now := SequenceAt(moment)
	for _, test := range []struct {
		name       string
		last, want Sequence
	}{
		{"the first", 0, now},
		{"the same instant", now, now + 1},
		{"the clock went back", now + Sequence(5*time.Minute), now + Sequence(5*time.Minute) + 1},
		{"a wrong clock was put right", now + Sequence(time.Hour), now},
	} {
		if got := test.last.Next(moment); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestDiffAndHealth(t *testing.T) {
	instance := func(id string, port int, health Health) Instance { return Instance{ID: id, Port: port, Health: health} }
	before := []Instance{instance("a", 1, Passing), instance("b", 1, Passing), instance("c", 1, Passing), instance("d", 1, Passing)}
	after := []Instance{instance("b", 2, Passing), instance("c", 2, Critical), instance("d", 1, Passing), instance("e", 1, Maintenance)}
	want := []Change{
		{ID: "a", Kind: Removed, From: Passing}, {ID: "b", Kind: Updated, From: Passing, To: Passing},
		{ID: "c", Kind: HealthChanged, From: Passing, To: Critical}, {ID: "e", Kind: Added, To: Maintenance},
	}
	if diff := cmp.Diff(want, Diff(before, after)); diff != "" {
		t.Error(diff)
	}
	for want, instances := range map[Health][]Instance{Passing: before, Warning: after, Critical: after[3:]} {
		if got := (Service{Instances: instances}).Health(); got != want {
			t.Errorf("the health of %v is %s, want %s", instances, got, want)
		}
	}
	if got := (Service{Instances: []Instance{instance("a", 1, Warning)}}).Health(); got != Warning {
		t.Errorf("the health of one instance in warning is %s", got)
	}
}
