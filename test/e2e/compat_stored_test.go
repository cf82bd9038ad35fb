package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const storedKey = "a key for these tests alone"

var (
	storedSequence  = regexp.MustCompile(`\d{19}\b`)
	storedHeldSince = regexp.MustCompile(`"heldSince":"([^"]+)"`)
)

// storedCatalog is what Consul had when a release's objects were read.
type storedCatalog struct {
	Instances []consul.Instance
	// Held had left Consul, and their removal was held.
	Held []consul.Instance
}

func TestCompatAdoptsWhatWasStored(t *testing.T) {
	t.Parallel()
	if release := pins.Recording(); release != "" {
		recordStored(prepareRelease(t, release))
		return
	}
	objects, objectsErr := pins.Read("stored.yaml")
	catalogs, catalogsErr := pins.Read("consul.json")
	if err := errors.Join(objectsErr, catalogsErr); err != nil {
		t.Fatal(err)
	}
	for i, release := range objects {
		t.Run(release.Name, func(t *testing.T) {
			t.Parallel()
			f := prepareRelease(t, release.Name)
			stored, err := kube.Parse(release.Text)
			f.must(err)
			var catalog storedCatalog
			f.must(json.Unmarshal([]byte(catalogs[i].Text), &catalog))
			checkAdoption(f, stored, catalog)
		})
	}
}

func checkAdoption(f *fixture, stored []*kube.Object, catalog storedCatalog) {
	// Sequences are ahead of the clock, so that only a pod that reads its Lease knows of them.
	sequence, heldSince := events.SequenceAt(time.Now().Add(5*time.Minute)), time.Now().Add(-time.Hour).Truncate(time.Second)
	redate(ofKinds(stored, "Lease"), sequence, heldSince)
	entries, source := ofKinds(stored, "ServiceEntry", "WorkloadEntry"), ofKinds(stored, "ConsulSource")[0]
	f.must(kube.Merge(source, fmt.Sprintf("spec: {consul: {address: %q}}", f.Consul.URL())))
	f.register(catalog.Instances...)
	began := time.Now()

	// The sink comes first, and has nothing but the stored objects to go by.
	f.must(f.stack.Apply(f.ctx(), f.Namespace, slices.Concat(entries, ofKinds(stored, "Lease"), ofKinds(stored, "IstioSink", "Trigger"))...))
	f.waitReady(f.Sink(), f.Trigger())
	checkOldRemovalIsStale(f, catalog.Instances[0].Service, sequence-1)

	f.must(f.stack.Apply(f.ctx(), f.Namespace, source))
	if first := f.waitEvent(); fmt.Sprint(first.Extensions()[events.ExtensionSequence]) <= sequence.String() {
		f.t.Fatalf("the adapter began at %s, which is not above the stored floor %s", first.Extensions()[events.ExtensionSequence], sequence)
	}
	f.waitConditionIs(f.Sink(), "SourcesHeard", "True")
	f.waitListings(2)
	sink := readAs[sinks.IstioSink](f, f.Sink())
	until := heldSince.Add(sink.Spec.Removal.HoldTimeout.Duration)
	if got := sink.Status.Sources[0]; int(got.HeldRemovals) != len(catalog.Held) || got.HeldUntil == nil || !got.HeldUntil.Time.Equal(until) {
		f.t.Errorf("the source's status is %+v, want %d removals held until %s", got, len(catalog.Held), until)
	}
	if err := entryFacts(f, listKinds(f, "serviceentry", "workloadentry")).Keeps(entryFacts(f, entries)); err != nil {
		f.t.Fatalf("stored entries have changed:\n%v", err)
	}
	for _, write := range f.istioWrites(began) {
		if strings.HasPrefix(write.Verb, "delete") {
			f.t.Errorf("nothing has left Consul, but: %s", write)
		}
	}
	for _, held := range catalog.Held {
		f.waitHost(held.Service+".service.consul", held.Endpoint())
	}
	checkTurnover(f, entries, catalog.Instances)
}

// checkTurnover replaces every instance, since a sink that had only left the objects alone would pass until here.
func checkTurnover(f *fixture, entries []*kube.Object, instances []consul.Instance) {
	byHost := map[string][]string{}
	for _, old := range instances {
		next := old
		next.Port++
		f.register(next)
		f.deregister(old)
		if host := old.Service + ".service.consul"; old.Status != "critical" {
			byHost[host] = append(byHost[host], next.Endpoint())
		}
	}
	for _, object := range ofKinds(entries, "ServiceEntry") {
		was, err := kube.Into[istio.ServiceEntry](object)
		f.must(err)
		host, port := was.Spec.Hosts[0], was.Spec.Ports[0].Number
		if want, ok := byHost[host]; ok {
			f.waitCluster(host, int(port), "", slices.Sorted(slices.Values(want))...)
			delete(byHost, host)
		}
		is := f.serviceEntryOf(host)
		if is.Spec.Ports[0].Number != port || !slices.Equal(is.Spec.Addresses, was.Spec.Addresses) {
			f.t.Errorf("%s is at %v:%d, and was at %v:%d", host, is.Spec.Addresses, is.Spec.Ports[0].Number, was.Spec.Addresses, port)
		} else if was.Spec.Ports[0].Protocol == "TCP" {
			f.waitListener(was.Spec.Addresses[0], int(port))
		}
	}
	if len(byHost) > 0 {
		f.t.Errorf("no ServiceEntry was stored for %v", byHost)
	}
}

// checkOldRemovalIsStale plays a Broker that delivers, after the upgrade, an event from before it.
func checkOldRemovalIsStale(f *fixture, service string, sequence events.Sequence) {
	data, err := events.Service{Name: service, Origin: events.Origin{Datacenter: "dc1"}}.Split()
	f.must(err)
	removal := events.Envelope{
		Type: events.TypeServiceDeregistered, Source: events.Source(f.Namespace, f.Source().Name),
		Sequence: sequence, Datacenter: "dc1", Time: time.Now(), Subject: service,
	}.Wrap(events.Keys{[]byte(storedKey)}, data...)[0]
	// A standby passes the event on, so the leader alone counts it.
	both := f.bothSinkPods()
	for _, pod := range both {
		client, err := cloudevents.NewClientHTTP(cloudevents.WithTarget("http://" + net.JoinHostPort(pod.Status.PodIP, "8080")))
		f.must(err)
		if result := client.Send(f.ctx(), removal); !cloudevents.IsACK(result) {
			f.t.Fatal(result)
		}
	}
	if stale := f.scrape(f.readyPod(f.Sink())).Sum("eventing_consul_sink_events_total", "outcome=stale"); int(stale) != len(both) {
		f.t.Fatalf("of %d events from before its stored checkpoint, the sink found %v stale", len(both), stale)
	}
}

// redate changes the moments in the Leases' annotations, and nothing of their form.
func redate(leases []*kube.Object, sequence events.Sequence, heldSince time.Time) {
	for _, lease := range leases {
		annotations := lease.GetAnnotations()
		for key, text := range annotations {
			text = storedSequence.ReplaceAllString(text, fmt.Sprint(int64(sequence)))
			annotations[key] = storedHeldSince.ReplaceAllString(text, fmt.Sprintf(`"heldSince":%q`, heldSince.UTC().Format(time.RFC3339)))
		}
		lease.SetAnnotations(annotations)
	}
}

func entryFacts(f *fixture, entries []*kube.Object) pins.Facts {
	facts := pins.Facts{}
	for _, entry := range entries {
		document, err := entry.MarshalJSON()
		f.must(err)
		f.must(facts.AddJSON(entry.GetKind()+" "+entry.GetName(), "", document))
	}
	return facts
}

func ofKinds(objects []*kube.Object, kinds ...string) []*kube.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *kube.Object) bool { return !slices.Contains(kinds, o.GetKind()) })
}

func listKinds(f *fixture, kinds ...string) (all []*kube.Object) {
	for _, kind := range kinds {
		objects, err := f.stack.List(f.ctx(), kind, f.Namespace)
		f.must(err)
		for _, object := range objects {
			all = append(all, &object)
		}
	}
	return all
}

// prepareRelease is prepare with a fixed namespace, which the stored names and hashes depend on.
func prepareRelease(t *testing.T, release string) *fixture {
	t.Helper()
	f := &fixture{t: t, stack: shared, Bridge: stack.Bridge{Namespace: "compat-" + notInName.ReplaceAllString(release, "-")}}
	f.eventually(func(ctx context.Context) error {
		if _, err := f.stack.Get(ctx, kube.Ref{Kind: "namespace", Name: f.Namespace}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the namespace of an earlier run is still there"), err)
		}
		return nil
	})
	f.must(f.stack.ApplyBroker(f.ctx(), f.Namespace))
	f.Consul = f.startConsul(consul.Options{})
	t.Cleanup(f.finish)
	f.setSecretEntries("signing", map[string]string{"key": storedKey})

	var err error
	f.events, err = f.stack.Record(f.ctx(), f.Namespace, "recorder")
	f.must(err)
	f.sidecar, err = f.stack.Sidecar(f.ctx(), xds.Options{Namespace: f.Namespace, Listeners: true})
	f.must(err)
	t.Cleanup(f.sidecar.Close)
	return f
}
