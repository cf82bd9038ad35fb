package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"github.com/google/go-cmp/cmp"

	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func TestFaultHandEditsAreRepaired(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	one := instance("web", 1)
	f.register(one)
	f.waitEndpoints("web", one)
	own := func(kind string) kube.Ref {
		objects, err := f.stack.List(f.ctx(), kind, f.Namespace)
		f.must(err)
		return f.ref(kind, objects[0].GetName())
	}
	host, entry := own("serviceentry"), own("workloadentry")
	f.apply(`
{apiVersion: networking.istio.io/v1, kind: WorkloadEntry, metadata: {name: theirs}, spec: {address: 192.0.2.99}}
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: theirs, labels: {consul.knative.dev/sink: another}}
spec: {hosts: [theirs.` + f.suffix() + `], ports: [{name: http, number: 80, protocol: HTTP}]}`)

	for _, edit := range []struct {
		ref   kube.Ref
		patch string
	}{
		{entry, "spec: {address: 192.0.2.66}"}, {entry, ""},
		{host, "spec: {addresses: [241.9.9.9], ports: [{name: tcp, number: 1, protocol: TCP}]}"}, {host, ""},
	} {
		before, err := f.stack.Get(f.ctx(), edit.ref)
		f.must(err)
		began, what := time.Now(), " edited"
		if edit.patch == "" {
			what = " deleted"
			f.must(f.stack.Delete(f.ctx(), edit.ref))
		} else {
			f.patch(edit.ref, edit.patch)
		}
		f.eventually(func(ctx context.Context) error {
			object, err := f.stack.Get(ctx, edit.ref)
			if err != nil {
				return err
			}
			if diff := cmp.Diff(before.Object["spec"], object.Object["spec"]); diff != "" {
				return fmt.Errorf("%s is not as it was: %s", edit.ref, diff)
			}
			return nil
		})
		f.logTime(edit.ref.Kind+what+", to repaired", began)
	}
	f.waitEndpoints("web", one)

	f.crashPod(f.Sink())
	f.changeFlows("a change after a restart", time.Now())
	for _, write := range f.istioWrites(time.Time{}) {
		if write.Name == "theirs" {
			t.Errorf("the sink touched what it doesn't own: %s", write)
		}
	}
}

func TestFaultBadEventsAreRefused(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.keepRouted(instance("web", 1))
	url, err := f.stack.URL(f.ctx(), f.Sink())
	f.must(err)
	post := func(e event.Event) (int, string) {
		request, err := cehttp.NewHTTPRequestFromEvent(f.ctx(), url, e)
		f.must(err)
		response, err := f.stack.Proxy.Client.Do(request)
		f.must(err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		f.must(err)
		return response.StatusCode, string(body)
	}
	keys := events.Keys{f.generatedKey()}
	wrap := func(keys events.Keys, at time.Time, data string) event.Event {
		return wire.Envelope{
			Type: events.TypeServiceDeregistered, Source: events.Source(f.Namespace, "consul"),
			Subject: "web", Sequence: events.SequenceAt(at), Time: at, Datacenter: "dc1",
		}.Wrap(keys, []byte(data))[0]
	}
	const removal = `{"name": "web", "datacenter": "dc1", "instances": []}`
	began := time.Now()
	altered := wrap(keys, began, `{}`)
	altered.DataEncoded = []byte(removal)

	counts := map[string]float64{}
	for _, test := range []struct {
		event          event.Event
		status         int
		cause, outcome string
	}{
		{wrap(nil, began, removal), http.StatusUnauthorized, "signature", "bad_signature"},
		{altered, http.StatusUnauthorized, "signature", "bad_signature"},
		{wrap(keys, began.Add(-time.Hour), removal), http.StatusBadRequest, "from the sink's clock", "expired"},
		{wrap(keys, began, `{"name": "web"`), http.StatusBadRequest, "isn't a valid service", "malformed"},
		{wrap(keys, began, removal+strings.Repeat(" ", events.MaxEventBytes)), http.StatusRequestEntityTooLarge, "an event can have at most", "too_large"},
	} {
		if status, body := post(test.event); status != test.status || !strings.Contains(body, test.cause) {
			t.Errorf("got %d %q, want %d and %q", status, body, test.status, test.cause)
		}
		counts[test.outcome]++
	}
	status, body := http.StatusAccepted, ""
	for n := 0; status == http.StatusAccepted && n < 1000; n++ {
		status, body = post(wrap(keys, began.Add(time.Duration(n)), `{"name": "web", "instances": [], "part": {"number": 1, "count": 2}}`))
	}
	counts["too_many_parts"]++
	if status != http.StatusTooManyRequests || !strings.Contains(body, "incomplete parts") {
		t.Errorf("endless parts got %d %q", status, body)
	}

	metrics := f.scrape(f.readyPod(f.Sink()))
	for outcome, want := range counts {
		if got := metrics.Sum("eventing_consul_sink_events_total", "outcome="+outcome); got != want {
			t.Errorf("%v events count as %s, want %v", got, outcome, want)
		}
	}
	f.wantNoIstioWrites(began)
	f.changeFlows("a change after the refusals", time.Now())
	f.waitReady(f.Sink())
}

func TestFaultEntriesOutliveTheirSourceAndSink(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{source: quickResync, sink: "spec: {sources: [{name: consul}, {name: west}]}"})
	west, near, far := f.startConsul(consul.Options{Datacenter: "west"}), instance("web", 1), instance("db", 2)
	f.register(near)
	f.must(west.Register(f.ctx(), far))
	f.must(f.stack.ApplySource(f.ctx(), f.Namespace, "west", west, "", quickResync))
	f.applyBridge()
	f.waitEndpoints("web", near)
	f.waitObjectCount("serviceentry", 2)
	var farHost string
	for host := range f.virtualIPsByHost() {
		if host != f.host("web") {
			farHost = host
		}
	}
	f.waitHost(farHost, far.Endpoint())
	addresses := f.virtualIPsByHost()

	t.Log("One datacenter is down, and the sink restarts.")
	began := time.Now()
	west.Stop()
	f.waitNotReady(f.ref("consulsource", "west"), "ConsulUnreachable", "")
	f.crashPod(f.Sink())
	// An adapter's listings go on for the first seconds of an outage, so the new sink may or may not have had one.
	f.waitCondition(f.Sink(), kube.Condition{Type: "SourcesHeard", Status: "False", Message: f.Namespace + "/west"})
	f.waitListings(2)

	t.Log("The sink is deleted and created again.")
	old := f.readyPod(f.Sink())
	f.delete(f.Sink())
	f.waitExit(old)
	f.applyBridge()
	f.waitReady(f.Sink())
	f.waitListings(2)
	f.wantNoIstioWrites(began)
	if diff := cmp.Diff(addresses, f.virtualIPsByHost()); diff != "" {
		t.Errorf("the virtual IPs changed: %s", diff)
	}
	second := instance("web", 3)
	f.register(second)
	f.waitEndpoints("web", near, second)
	f.waitHost(farHost, far.Endpoint())

	t.Log("A source is taken off the list.")
	f.patch(f.Sink(), "spec: {sources: [{name: consul}], deletionPolicy: Delete}")
	_, err := f.sidecar.WaitUntil(f.ctx(), xds.LacksHost(farHost))
	f.must(err)
	f.waitObjectCount("workloadentry", 2)
	f.waitConditionIs(f.Sink(), "SourcesHeard", "True")

	t.Log("With the policy Delete, the entries go with the sink, and aren't made again meanwhile.")
	began = time.Now()
	f.delete(f.Sink())
	f.waitObjectCount("workloadentry", 0)
	f.waitObjectCount("serviceentry", 0)
	for _, write := range f.istioWrites(began) {
		if write.Verb == "create" {
			t.Errorf("the deleted sink went on writing: %s", write)
		}
	}
}
