package e2e

import (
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

	"github.com/eventingconsul/eventing-consul/internal/wire"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

var (
	storedSequence  = regexp.MustCompile(`\d{19}\b`)
	storedHeldSince = regexp.MustCompile(`"heldSince":"([^"]+)"`)
)

// recording is a scene as a release has recorded it.
type recording struct {
	objects []*kube.Object
	catalog storedCatalog
}

func (s recording) ofKinds(kinds ...string) []*kube.Object { return ofKinds(s.objects, kinds...) }

func (s recording) entries() []*kube.Object { return s.ofKinds("ServiceEntry", "WorkloadEntry") }

func TestCompatAdoptsWhatWasStored(t *testing.T) { checkEachRelease(t, objectsScene, checkAdoption) }

func TestCompatServesTheStoredSnapshot(t *testing.T) { checkEachRelease(t, mcpScene, checkAdoption) }

func TestCompatResumesTheStoredPause(t *testing.T) { checkEachRelease(t, pausedScene, checkPause) }

func checkEachRelease(t *testing.T, s scene, check func(release, recording)) {
	t.Parallel()
	if pins.Recording() != "" {
		return
	}
	objects, objectsErr := pins.Read(s.objects)
	catalogs, catalogsErr := pins.Read(s.catalog)
	if err := errors.Join(objectsErr, catalogsErr); err != nil {
		t.Fatal(err)
	}
	for i, file := range objects {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			r := prepareRelease(t, file.Name, s)
			var stored recording
			var err error
			stored.objects, err = kube.Parse(file.Text)
			r.must(err)
			r.must(json.Unmarshal([]byte(catalogs[i].Text), &stored.catalog))
			r.register(slices.Concat(stored.catalog.Instances, stored.catalog.Roles)...)
			check(r, stored)
		})
	}
}

// restoreSink starts the sink with nothing to go by but what was stored.
func (r release) restoreSink(stored recording) {
	r.t.Helper()
	objects := slices.Concat(stored.ofKinds("ConfigMap", "Lease", "ServiceClaim"), stored.ofKinds("IstioSink", "Trigger"))
	// Beside a snapshot, the entries are those that istiod had, and were never in the cluster.
	overMCP := len(stored.ofKinds("ConfigMap")) > 0
	if !overMCP {
		r.must(r.stack.ApplyUnordered(r.ctx(), r.Namespace, stored.entries()...))
	}
	r.must(r.stack.Apply(r.ctx(), r.Namespace, objects...))
	r.waitReady(r.Sink(), r.Trigger())
	if overMCP {
		r.follow()
	}
}

func (r release) restoreSource(stored recording) {
	r.t.Helper()
	source := stored.ofKinds("ConsulSource")[0]
	r.must(kube.Merge(source, fmt.Sprintf("spec: {consul: {address: %q}}", r.Consul.URL())))
	r.must(r.stack.Apply(r.ctx(), r.Namespace, source))
}

// wantKept fails if a stored entry is gone, has been deleted meanwhile, or has lost any value.
func (r release) wantKept(stored recording, since time.Time) {
	r.t.Helper()
	if err := entryFacts(r.fixture, r.entries()).Keeps(entryFacts(r.fixture, stored.entries())); err != nil {
		r.t.Fatalf("stored entries have changed:\n%v", err)
	}
	for _, write := range slices.Concat(r.istioWrites(since), r.team.istioWrites(since)) {
		if strings.HasPrefix(write.Verb, "delete") {
			r.t.Errorf("nothing has left Consul, but: %s", write)
		}
	}
}

func checkAdoption(r release, stored recording) {
	catalog := stored.catalog
	// Sequences are ahead of the clock, so that only a pod that reads its Lease knows of them.
	sequence := events.SequenceAt(time.Now().Add(5 * time.Minute))
	heldSince := time.Now().Add(-time.Hour).Truncate(time.Second)
	redate(stored.ofKinds("Lease"), sequence, heldSince)
	began := time.Now()

	r.restoreSink(stored)
	checkOldRemovalIsStale(r.fixture, catalog.Instances[0].Service, sequence-1)
	for _, claim := range stored.ofKinds("ServiceClaim") {
		r.waitReady(r.team.ref("serviceclaim", claim.GetName()))
	}
	r.waitFirstPorts(stored, slices.Concat(catalog.Instances, catalog.Held))
	r.waitPorts(catalog.Roles)
	r.wantKept(stored, began)

	r.restoreSource(stored)
	if first := r.waitEvent(); fmt.Sprint(first.Extensions()[events.ExtensionSequence]) <= sequence.String() {
		r.t.Fatalf("the adapter began at %s, which is not above the stored floor %s", first.Extensions()[events.ExtensionSequence], sequence)
	}
	r.waitConditionIs(r.Sink(), "SourcesHeard", "True")
	r.waitListings(2)
	sink := readAs[sinks.IstioSink](r.fixture, r.Sink())
	until := heldSince.Add(sink.Spec.Removal.HoldTimeout.Duration)
	if got := sink.Status.Sources[0]; int(got.HeldRemovals) != len(catalog.Held) || got.HeldUntil == nil || !got.HeldUntil.Time.Equal(until) {
		r.t.Errorf("the source's status is %+v, want %d removals held until %s", got, len(catalog.Held), until)
	}
	r.wantKept(stored, began)
	r.waitPorts(slices.Concat(catalog.Instances, catalog.Roles, catalog.Held))
	checkTurnover(r, stored)
}

// checkTurnover replaces every instance, since a sink that had only left the objects alone would pass until here.
func checkTurnover(r release, stored recording) {
	replace := func(instances []consul.Instance, edit func(*consul.Instance)) (replacements []consul.Instance) {
		for _, old := range instances {
			next := old
			edit(&next)
			r.register(next)
			r.deregister(old)
			replacements = append(replacements, next)
		}
		return replacements
	}
	onOtherPorts := replace(stored.catalog.Instances, func(i *consul.Instance) { i.Port++ })
	onOtherMachines := replace(stored.catalog.Roles, func(i *consul.Instance) { i.Address += "0" })
	r.waitFirstPorts(stored, onOtherPorts)
	r.waitPorts(onOtherMachines)
	r.wantHostsInPlace(stored)
}

// waitFirstPorts waits until the first port that each service's host had reaches all of its healthy instances.
func (r release) waitFirstPorts(stored recording, all []consul.Instance) {
	r.t.Helper()
	hosts := r.hostsIn(stored.objects)
	for service, instances := range byService(all) {
		at := slices.IndexFunc(hosts, func(host *istio.ServiceEntry) bool { return host.Spec.Hosts[0] == storedHost(service) })
		if at < 0 {
			r.t.Fatalf("no ServiceEntry was stored for %s", service)
		}
		healthy := slices.DeleteFunc(instances, func(i consul.Instance) bool { return i.Status == "critical" })
		r.waitCluster(storedHost(service), int(hosts[at].Spec.Ports[0].Number), "", slices.Sorted(slices.Values(endpoints(healthy)))...)
	}
}

// wantHostsInPlace checks that each stored host has one ServiceEntry, with the namespace, address and first port that it had.
func (r release) wantHostsInPlace(stored recording) {
	r.t.Helper()
	place := func(entry *istio.ServiceEntry) string {
		return fmt.Sprintf("%s/%s at %v:%d", entry.Namespace, entry.Name, entry.Spec.Addresses, entry.Spec.Ports[0].Number)
	}
	places := map[string][]string{}
	for _, is := range r.hostsIn(r.entries()) {
		places[is.Spec.Hosts[0]] = append(places[is.Spec.Hosts[0]], place(is))
	}
	for _, was := range r.hostsIn(stored.objects) {
		if is := places[was.Spec.Hosts[0]]; !slices.Equal(is, []string{place(was)}) {
			r.t.Errorf("%s is %q, and was %s", was.Spec.Hosts[0], is, place(was))
		} else if was.Spec.Ports[0].Protocol == "TCP" {
			r.waitListener(was.Spec.Addresses[0], int(was.Spec.Ports[0].Number))
		}
	}
}

func (r release) hostsIn(objects []*kube.Object) (hosts []*istio.ServiceEntry) {
	for _, object := range ofKinds(objects, "ServiceEntry") {
		host, err := kube.Into[istio.ServiceEntry](object)
		r.must(err)
		hosts = append(hosts, host)
	}
	return hosts
}

// checkPause starts no source until the pause is over, so only the stored backlog knows of the changes that wait.
func checkPause(r release, stored recording) {
	catalog := stored.catalog
	began := time.Now()
	r.restoreSink(stored)
	r.waitWaiting(len(byService(slices.Concat(catalog.Left, catalog.Instances))))
	r.waitPorts(catalog.Left)
	r.wantKept(stored, began)
	r.wantNoIstioWrites(began)

	wantResumed := func() {
		r.t.Helper()
		now := byService(catalog.Instances)
		for service := range byService(slices.Concat(catalog.Left, catalog.Instances)) {
			r.waitHost(storedHost(service), endpoints(now[service])...)
		}
		r.wantHostsInPlace(stored)
	}
	r.patch(r.Sink(), "spec: {paused: false}")
	wantResumed()
	r.restoreSource(stored)
	r.waitConditionIs(r.Sink(), "SourcesHeard", "True")
	wantResumed()
}

// checkOldRemovalIsStale plays a Broker that delivers, after the upgrade, an event from before it.
func checkOldRemovalIsStale(f *fixture, service string, sequence events.Sequence) {
	data, err := wire.SplitService(events.Service{Name: service, Origin: events.Origin{Datacenter: "dc1"}})
	f.must(err)
	removal := wire.Envelope{
		Type: events.TypeServiceDeregistered, Source: events.Source(f.Namespace, f.Source().Name),
		Sequence: sequence, Datacenter: "dc1", Time: time.Now(), Subject: service,
	}.Wrap(events.Keys{[]byte(storedKey)}, data...)[0]
	// A standby passes the event on, so the leader alone counts it.
	leader := f.holderPod(f.Sink())
	all, err := f.stack.Pods.OwnedBy(f.ctx(), f.Sink())
	f.must(err)
	ready := slices.DeleteFunc(all, func(pod pods.Pod) bool { return !pod.Ready() })
	for _, pod := range ready {
		client, err := cloudevents.NewClientHTTP(cloudevents.WithTarget("http://" + net.JoinHostPort(pod.Status.PodIP, "8080")))
		f.must(err)
		if result := client.Send(f.ctx(), removal); !cloudevents.IsACK(result) {
			f.t.Fatal(result)
		}
	}
	if stale := f.scrape(leader).Sum("eventing_consul_sink_events_total", "outcome=stale"); int(stale) != len(ready) {
		f.t.Fatalf("of %d events from before its stored checkpoint, the sink found %v stale", len(ready), stale)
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
		f.must(facts.AddJSON(entry.GetKind()+" "+entry.GetNamespace()+"/"+entry.GetName(), "", document))
	}
	return facts
}

func ofKinds(objects []*kube.Object, kinds ...string) []*kube.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *kube.Object) bool { return !slices.Contains(kinds, o.GetKind()) })
}
