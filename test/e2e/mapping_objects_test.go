package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const foreignServiceEntry = `
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: theirs}
spec:
  hosts: [%s]
  ports: [{name: http, number: 8080, protocol: HTTP}]
  resolution: STATIC
  endpoints: [{address: 203.0.113.9}]
`

func TestMappedObjects(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {resyncPeriod: 10s}"})
	t.Run("writes follow change", func(t *testing.T) { writesOnlyWhatChanged(f.within(t)) })
	t.Run("foreign host", func(t *testing.T) { leavesForeignHostAlone(f.within(t)) })
	t.Run("bad registration", func(t *testing.T) { reportsBadRegistration(f.within(t)) })
	t.Run("restart", func(t *testing.T) { keepsAddressAndPort(f.within(t)) })
}

// serviceEntryOf returns the one ServiceEntry that has a host.
func (f *fixture) serviceEntryOf(host string) *istio.ServiceEntry {
	f.t.Helper()
	objects, err := f.stack.List(f.ctx(), "serviceentry", f.Namespace)
	f.must(err)
	var found []*istio.ServiceEntry
	for _, object := range objects {
		text, err := object.MarshalJSON()
		f.must(err)
		entry := &istio.ServiceEntry{}
		f.must(yaml.Unmarshal(text, entry))
		if slices.Contains(entry.Spec.Hosts, host) {
			found = append(found, entry)
		}
	}
	if len(found) != 1 {
		f.t.Fatalf("%d ServiceEntries have the host %s, want 1", len(found), host)
	}
	return found[0]
}

// waitSinkProblem waits until the sink's status lists a problem of a service.
func (f *fixture) waitSinkProblem(service, reason string) (found common.Problem) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		object, err := f.stack.Get(ctx, f.Sink())
		if err != nil {
			return err
		}
		sink, err := kube.Into[sinks.IstioSink](object)
		if err != nil {
			return err
		}
		for _, found = range sink.Status.Problems {
			if found.Service == service && found.Reason == reason {
				return nil
			}
		}
		return fmt.Errorf("the problems are %+v, want %s for %s", sink.Status.Problems, reason, service)
	})
	return found
}

func writesOnlyWhatChanged(f *fixture) {
	one, two := taggedInstance("calm", 1, 8080, "version|v1", "version|v2", "blue"), instance("calm", 2)
	f.register(one)
	f.waitEndpoints("calm", one)

	since := time.Now()
	slices.Reverse(one.Tags)
	noisy := one.Registration()
	noisy.Check.Output = "200 OK in 3 ms"
	f.must(f.Consul.Put(f.ctx(), noisy))
	// These come after it in the same service, so any write for it would be done before theirs.
	f.register(two)
	f.waitEndpoints("calm", one, two)
	f.deregister(two)
	f.waitEndpoints("calm", one)

	f.eventually(func(context.Context) error {
		var got []string
		for _, write := range f.istioWrites(since) {
			got = append(got, write.Verb+" "+write.Resource)
		}
		if want := []string{"create workloadentries", "delete workloadentries"}; !slices.Equal(got, want) {
			return fmt.Errorf("the writes are %v, want %v", got, want)
		}
		return nil
	})
}

func leavesForeignHostAlone(f *fixture) {
	host := f.host("taken")
	f.apply(fmt.Sprintf(foreignServiceEntry, host))
	f.waitHost(host, "203.0.113.9:8080")
	f.register(instance("taken", 1))
	if p := f.waitSinkProblem("taken", "HostClaimed"); !strings.Contains(p.Message, "theirs") {
		f.t.Errorf("the problem doesn't name the other ServiceEntry: %s", p.Message)
	}
	if entry := f.serviceEntryOf(host); entry.Name != "theirs" || entry.Generation != 1 || len(entry.Labels) > 0 {
		f.t.Errorf("the other ServiceEntry was touched: %+v", entry.ObjectMeta)
	}
	f.waitHost(host, "203.0.113.9:8080")

	f.delete(f.ref("serviceentry", "theirs"))
	f.waitEndpoints("taken", instance("taken", 1))
}

func reportsBadRegistration(f *fixture) {
	good, bad := instance("mixed", 1), instance("mixed", 2)
	bad.ID, bad.Port = "the-bad-one", 70000
	f.register(good, bad)
	f.waitEndpoints("mixed", good)
	if p := f.waitSinkProblem("mixed", "InvalidPort"); !strings.Contains(p.Message, bad.ID) || !strings.Contains(p.Message, "70000") {
		f.t.Errorf("the problem names neither the instance nor its port: %s", p.Message)
	}
	f.eventually(func(ctx context.Context) error {
		options := metav1.ListOptions{FieldSelector: "involvedObject.kind=IstioSink,reason=InvalidPort,type=Warning"}
		list, err := f.stack.Client.CoreV1().Events(f.Namespace).List(ctx, options)
		if err == nil && (len(list.Items) == 0 || !strings.Contains(list.Items[0].Message, bad.ID)) {
			return fmt.Errorf("no Kubernetes event names %s: %v", bad.ID, list.Items)
		}
		return err
	})
	pod := f.readyPod(f.Sink())
	f.eventually(func(ctx context.Context) error {
		metrics, err := pod.Metrics(ctx)
		problems, skipped := metrics.Sum("eventing_consul_sink_problems", "reason=InvalidPort"), metrics.Sum("eventing_consul_sink_skipped_instances")
		if err == nil && (problems != 1 || skipped != 1) {
			return fmt.Errorf("the metrics count %v problems and %v skipped instances, want 1 of each", problems, skipped)
		}
		return err
	})
}

func keepsAddressAndPort(f *fixture) {
	host := f.host("batch")
	first, second, third := taggedInstance("batch", 1, 21001), taggedInstance("batch", 2, 22002), taggedInstance("batch", 3, 23003)
	f.register(first)
	f.waitEndpoints("batch", first)
	before := f.serviceEntryOf(host)

	f.deregister(first)
	f.waitEndpoints("batch")
	f.register(second)
	f.waitCluster(host, first.Port, "", second.Endpoint())

	f.delete(f.ref("pod", f.readyPod(f.Sink()).Name))
	f.register(third)
	f.deregister(second)
	f.waitCluster(host, first.Port, "", third.Endpoint())
	if after := f.serviceEntryOf(host); after.UID != before.UID || after.Generation != before.Generation {
		f.t.Errorf("the ServiceEntry changed from %v to %v", &before.Spec, &after.Spec)
	}
}

func TestSpecsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true}})
	f.Token += "\n"
	f.SourcePatches = append(f.SourcePatches, fmt.Sprintf(`spec: {consul: {address: "%s/"}}`, f.Consul.HTTPAddress))
	f.SinkPatches = append(f.SinkPatches, fmt.Sprintf(`
spec:
  hosts: {suffix: ".%s."}
  location: mesh_external
  resolution: " Static "
  services: [{name: " Web ", protocol: http}, {name: API, protocol: HTTP, hosts: {tags: [Blue]}}]
`, strings.ToUpper(f.suffix())))
	web, api := instance("web", 1), taggedInstance("api", 2, 8080, "BLUE")
	f.register(web, api)
	f.applyBridge()

	f.waitEndpoints("web", web)
	f.waitEndpoints("blue.api", api)
	for _, service := range []string{"web", "blue.api"} {
		spec := &f.serviceEntryOf(f.host(service)).Spec
		if spec.Ports[0].Protocol != "HTTP" || spec.Location != networking.ServiceEntry_MESH_EXTERNAL {
			t.Errorf("%s has %v, want HTTP and MESH_EXTERNAL", service, spec)
		}
	}
}
