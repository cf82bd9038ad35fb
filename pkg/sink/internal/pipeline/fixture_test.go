package pipeline

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes/queuetest"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// fixture is a pipeline with a clock, and a cluster that takes every write.
type fixture struct {
	*Pipeline
	scheduler *kubernetes.Scheduler
	queue     *queuetest.Queue
	t         *testing.T
	now       time.Time
	objects   map[output.Key]output.Object
	version   int
	// claims, unread and checkpoint are what a start finds beside the objects.
	claims     []*sinks.ServiceClaim
	unread     sets.Set[string]
	checkpoint catalog.Checkpoint
	// refuse may fail a write, and afterWrite sees each that is made.
	refuse     func(kubernetes.Write) error
	afterWrite func()
}

var teams = []string{"blue", "green"}

// startWith starts a sink of the sources east and west, with more of its spec in flow YAML.
func startWith(t *testing.T, spec string) *fixture {
	f := &fixture{t: t, now: time.Unix(1e9, 0), objects: map[output.Key]output.Object{}}
	f.start(f.sinkWith(spec))
	return f
}

func parseInto[T any](f *fixture, text string, into *T) {
	f.t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), into); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) sinkWith(spec string) *sinks.IstioSink {
	sink := sinkOf("east", "west")
	parseInto(f, spec, &sink.Spec)
	return sink
}

// register tells of a service's instances. Unless its flow YAML says otherwise, the nth passes at 10.0.0.<n>:8080.
func (f *fixture) register(datacenter, service string, instances ...string) {
	state := &events.Service{Name: service, Origin: events.Origin{Datacenter: datacenter}}
	for i, text := range instances {
		n := strconv.Itoa(i + 1)
		instance := events.Instance{ID: n, Node: events.Node{Name: "node"}, Address: "10.0.0." + n, Port: 8080, Health: events.Passing, Weights: events.Weights{Passing: 1}}
		parseInto(f, text, &instance)
		state.Instances = append(state.Instances, instance)
	}
	f.now = f.now.Add(time.Millisecond)
	f.Apply(f.now, "mesh/"+datacenter, events.Update{Sequence: events.SequenceAt(f.now), Service: state}, output.Cause{})
}

// hostsInCluster gives each as "namespace host", with its entry.
func (f *fixture) hostsInCluster() map[string]*istio.ServiceEntry {
	hosts := map[string]*istio.ServiceEntry{}
	for _, object := range f.objects {
		if host, ok := object.(*istio.ServiceEntry); ok {
			hosts[host.Namespace+" "+host.Spec.Hosts[0]] = host
		}
	}
	return hosts
}

// endpointsOf gives what istiod would put behind a host.
func (f *fixture) endpointsOf(host *istio.ServiceEntry) (addresses []string) {
	for _, endpoint := range host.Spec.Endpoints {
		addresses = append(addresses, endpoint.Address)
	}
	for _, object := range f.objects {
		if entry, ok := object.(*istio.WorkloadEntry); ok && entry.Namespace == host.Namespace && host.Spec.WorkloadSelector != nil && (translate.Host{Entry: host}).Routes(entry) {
			addresses = append(addresses, entry.Spec.Address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// settleFully gives all the writes until a move would be over.
func (f *fixture) settleFully() string {
	var writes []string
	for range 30 {
		if wrote := f.settle(); wrote != "" {
			writes = append(writes, wrote)
		}
	}
	return strings.Join(writes, " | ")
}

func sinkOf(sources ...common.ObjectName) *sinks.IstioSink {
	sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: "mesh"}}
	for _, name := range sources {
		sink.Spec.Sources = append(sink.Spec.Sources, sinks.Source{Name: name})
	}
	return sink
}

func (f *fixture) start(sink *sinks.IstioSink) {
	var listings []output.Listing
	for _, namespace := range append([]string{sink.Namespace}, teams...) {
		listing := output.Listing{Namespace: namespace}
		for _, object := range f.objects {
			if object.GetNamespace() == namespace {
				listing.Objects = append(listing.Objects, object.DeepCopyObject().(output.Object))
			}
		}
		listings = append(listings, listing)
	}
	name := types.NamespacedName{Namespace: sink.Namespace, Name: sink.Name}
	now := func() time.Time { return f.now }
	f.queue = queuetest.New(now)
	f.scheduler = kubernetes.NewScheduler(name, listings, now, f.queue.Wrap)
	f.Pipeline = Restore(f.now, f.configOf(sink), f.checkpoint, output.StoredIn(name, listings...), f.scheduler)
}

func (f *fixture) configOf(sink *sinks.IstioSink) Config {
	config, err := NewConfig(sink)
	if err != nil {
		f.t.Fatal(err)
	}
	return config.WithClaims(f.claims, f.unread)
}

func (f *fixture) hear(datacenter, service string, addresses ...string) {
	state := &events.Service{Name: service, Origin: events.Origin{Datacenter: datacenter}}
	for i, address := range addresses {
		state.Instances = append(state.Instances, events.Instance{
			ID: strconv.Itoa(i), Address: address, Port: 80, Health: events.Passing, Weights: events.Weights{Passing: 1},
		})
	}
	f.now = f.now.Add(time.Second)
	f.Apply(f.now, "mesh/"+datacenter, events.Update{Sequence: events.SequenceAt(f.now), Service: state}, output.Cause{})
}

func (f *fixture) nextVersion() string {
	f.version++
	return strconv.Itoa(f.version)
}

// settle carries out the writes, and names each by its verb, its kind and its source.
func (f *fixture) settle() string {
	var writes []string
	f.now = f.now.Add(time.Second)
	f.Tick(f.now)
	for service, ok := f.queue.Take(); ok; service, ok = f.queue.Take() {
		for _, write := range f.scheduler.Begin(service) {
			if f.refuse != nil && f.refuse(write) != nil {
				f.scheduler.Done(write, nil, f.refuse(write))
			} else {
				writes = append(writes, f.carryOut(write))
			}
		}
	}
	slices.Sort(writes)
	return strings.Join(writes, ", ")
}

func (f *fixture) carryOut(write kubernetes.Write) (name string) {
	object := write.Object
	if write.Verb == kubernetes.Delete {
		object = f.objects[write.Key]
		delete(f.objects, write.Key)
		f.scheduler.ObserveDeleted(write.Key, f.nextVersion())
	} else {
		object.SetResourceVersion(f.nextVersion())
		f.objects[write.Key] = object
	}
	f.scheduler.Done(write, write.Object, nil)
	if f.afterWrite != nil {
		f.afterWrite()
	}
	return strings.Join(append([]string{string(write.Verb), string(write.Key.Kind)}, translate.Sources(object)...), " ")
}
