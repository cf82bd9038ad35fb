package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/consul/api"
	"k8s.io/apimachinery/pkg/util/sets"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func TestSampleTriggers(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	subscribers := map[string]*recorder.Recorder{}
	for _, name := range []string{"reloader", "audit-log", "load-balancer", "pager", "on-call", "dead-letters"} {
		subscribers[name], _ = f.exposeRecorder(name)
	}
	var refusals atomic.Int32
	_, err := f.stack.Proxy.Expose(f.ctx(), f.Namespace, "deployer", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		refusals.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	f.must(err)
	samples, err := filepath.Glob(filepath.Join(tools.Root(), "config/samples/triggers/*.yaml"))
	f.must(err)
	for _, path := range samples {
		sample, err := os.ReadFile(path)
		f.must(err)
		f.apply(strings.ReplaceAll(string(sample), stack.SampleNamespace, f.Namespace))
		f.waitReady(f.ref("trigger", strings.TrimSuffix(filepath.Base(path), ".yaml")))
	}
	f.applySourceAlone("consul", "spec: {resyncPeriod: 5s, keys: [{prefix: app/}], events: {}, ceOverrides: {extensions: {team: mesh}}}")
	f.applySourceAlone("other", "spec: {services: {include: [db]}}")
	f.waitReady(f.Source(), f.ref("consulsource", "other"))

	web, db := instance("Web", 1), instance("db", 2)
	f.register(web, db)
	f.waitEvent(recorder.Is("service.registered", "web"))
	f.waitEvent(recorder.Is("service.registered", "db"))
	f.register(web.WithStatus(api.HealthCritical))
	for _, key := range []string{"app/color", "web"} {
		f.must(f.Consul.PutKey(f.ctx(), key, []byte("blue")))
	}
	_, err = f.Consul.FireEvent(f.ctx(), "deploy", nil)
	f.must(err)

	f.waitEventAt(subscribers["reloader"], recorder.Is("key.put", "app/color"))
	f.waitEventAt(subscribers["pager"], recorder.Is("service.updated", "web"))
	f.waitEventAt(subscribers["audit-log"], recorder.Is("", "db"))
	dead := f.waitEventAt(subscribers["dead-letters"], recorder.Is("event.fired", "deploy"))
	if code := fmt.Sprint(dead.Extensions()["knativeerrorcode"]); code != "503" || refusals.Load() < 3 {
		t.Errorf("dead-lettered with code %s after %d attempts, want 503 after 3", code, refusals.Load())
	}
	// These have been through the Broker, so a filter that is too wide has had its chance.
	f.waitEventAt(subscribers["load-balancer"], recorder.Is("service.synced", "web"), func(e recorder.Event) bool { return e.Extensions()["health"] == "critical" })
	f.waitEvent(func(e recorder.Event) bool { return e.Source() == events.Source(f.Namespace, "other") })

	t.Log("A service that goes down and recovers pages twice, however its instances change meanwhile")
	other := instance("Web", 3)
	f.register(other.WithStatus(api.HealthCritical))
	f.waitEventAt(subscribers["load-balancer"], func(e recorder.Event) bool { return strings.Contains(string(e.Data()), other.Address) })
	f.register(other)
	f.waitEventAt(subscribers["on-call"], func(e recorder.Event) bool { return e.Extensions()["health"] == "warning" })
	pages := map[string]string{} // by ID, since the failing subscriber makes for retries
	for _, e := range subscribers["on-call"].Events() {
		if e.Subject() == "web" {
			pages[e.ID()] = fmt.Sprint(e.Extensions()["previoushealth"], " to ", e.Extensions()["health"])
		}
	}
	// The first is its registration.
	if got := slices.Sorted(maps.Values(pages)); !slices.Equal(got, []string{"critical to passing", "critical to warning", "passing to critical"}) {
		t.Errorf("the pages are %q", got)
	}

	for name, wanted := range map[string]recorder.Match{
		"reloader":      recorder.Is("key.put", "app/color"),
		"load-balancer": recorder.Is("", "web"),
		"pager":         recorder.Is("service.updated", "web"),
		"dead-letters":  recorder.Is("event.fired", "deploy"),
		"audit-log": func(e recorder.Event) bool {
			return e.Source() == events.Source(f.Namespace, "consul") && e.Extensions()["team"] == "mesh"
		},
	} {
		for _, e := range subscribers[name].Events() {
			if !wanted(e) {
				t.Errorf("%s got %s", name, e.Context)
			}
		}
	}

	announced := sets.New[string]()
	for _, attributes := range readAs[sources.ConsulSource](f, f.Source()).Status.CloudEventAttributes {
		announced.Insert(strings.TrimPrefix(attributes.Type, events.TypePrefix))
		if attributes.Source != dead.Source() {
			t.Errorf("ceAttributes has the source %s, and events have %s", attributes.Source, dead.Source())
		}
	}
	want := []string{"catalog.listed", "event.fired", "key.deleted", "key.put", "service.deregistered", "service.registered", "service.synced", "service.updated"}
	if diff := cmp.Diff(want, sets.List(announced)); diff != "" {
		t.Errorf("ceAttributes (-want +got):\n%s", diff)
	}
	// The shared cache of discovery may be older than the CRD.
	listed, err := f.stack.Kubectl(f.ctx(), "get", "sources", "-n", f.Namespace, "-o", "name", "--cache-dir", t.TempDir())
	f.must(err)
	if !slices.Contains(strings.Fields(listed), "consulsource.sources.knative.dev/consul") {
		t.Errorf("kubectl get sources shows %q", listed)
	}
}
