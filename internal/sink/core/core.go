// Package core is the sink without its I/O and its clock. An update goes into the ledger,
// the ledger's views through the plan, and the plan's objects to the mirror, which yields writes.
package core

import (
	"maps"
	"slices"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/sink/ledger"
	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
	"github.com/eventingconsul/eventing-consul/internal/sink/plan"
	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Core is one sink's state. It isn't safe for concurrent use.
type Core struct {
	Ledger *ledger.Ledger
	Plan   *plan.Plan
	Mirror *mirror.Mirror

	mapping *translate.Mapping
}

// New rebuilds a sink's state from the objects in its namespace, which it takes over.
func New(now time.Time, sink *sinks.IstioSink, checkpoint ledger.Checkpoint, objects []mirror.Object) (*Core, error) {
	mapping, err := translate.NewMapping(sink)
	if err != nil {
		return nil, err
	}
	c := &Core{Ledger: ledger.New(checkpoint), Plan: plan.New(mapping), Mirror: mirror.New(sink.Name)}
	c.configure(now, sink, mapping)
	var owned []mirror.Object
	for _, object := range objects {
		c.Mirror.Observe(object)
		if c.Mirror.Owns(object) {
			owned = append(owned, object)
		} else {
			c.noteForeign(object) // Every service is updated below.
		}
	}
	c.restore(owned)
	c.updateAll()
	return c, nil
}

func (c *Core) restore(objects []mirror.Object) {
	var hosts []*istio.ServiceEntry
	var entries []*istio.WorkloadEntry
	for _, object := range objects {
		mirror.Adopt(object)
		switch entry := object.(type) {
		case *istio.WorkloadEntry:
			entries = append(entries, entry)
		case *istio.ServiceEntry:
			if len(entry.Spec.Hosts) > 0 {
				hosts = append(hosts, entry)
			}
		}
	}
	for _, host := range hosts {
		c.Plan.RestoreHost(c.recall(host, false), host)
	}
	for _, entry := range append(entries, translate.InlineEntries(hosts, entries)...) {
		c.Plan.RestoreEntry(c.recall(entry, true), entry)
	}
}

// recall tells the ledger whom an object stands for, and gives its service.
func (c *Core) recall(object mirror.Object, isEndpoint bool) (service string) {
	service = object.GetAnnotations()[translate.AnnotationService]
	for _, source := range translate.Sources(object) {
		c.Ledger.Restore(source, service, isEndpoint)
	}
	return service
}

// Configure applies a changed IstioSink to every service. On an error the old one stays in force.
func (c *Core) Configure(now time.Time, sink *sinks.IstioSink) error {
	mapping, err := translate.NewMapping(sink)
	if err != nil {
		return err
	}
	c.configure(now, sink, mapping)
	c.updateAll()
	return nil
}

func (c *Core) configure(now time.Time, sink *sinks.IstioSink, mapping *translate.Mapping) {
	c.mapping = mapping
	c.Plan.Configure(mapping)
	c.Ledger.Configure(now, mapping.Sources, sink.Spec.WithDefaults().Removal, sink.Annotations[sinks.ReleaseAnnotation])
}

// Apply folds in a whole update of a listed source, and reports whether it was still news.
func (c *Core) Apply(now time.Time, source string, update events.Update, cause mirror.Cause) bool {
	outcome := c.Ledger.Apply(now, source, update)
	c.update(outcome.Changed, cause)
	return !outcome.Stale
}

// Tick lets holds and grace periods run out, and failed writes be tried again. Call it every second or so.
func (c *Core) Tick(now time.Time) {
	c.update(c.Ledger.Tick(now), mirror.Cause{})
	c.Mirror.Tick(now)
}

// Observe records an object as the API server has it.
func (c *Core) Observe(object mirror.Object) {
	c.Mirror.Observe(object)
	c.update(c.noteForeign(object), mirror.Cause{})
}

// ObserveDeleted records that an object was gone at that resource version.
func (c *Core) ObserveDeleted(key mirror.Key, resourceVersion string) {
	c.Mirror.ObserveDeleted(key, resourceVersion)
	if key.Kind == mirror.ServiceEntry {
		c.update(c.Plan.NoteForeign(key.Name, nil, nil), mirror.Cause{})
	}
}

// ObserveList records all the objects of one kind, after a gap in the watch.
func (c *Core) ObserveList(kind mirror.Kind, objects []mirror.Object, resourceVersion string) {
	listed := sets.New[mirror.Key]()
	for _, object := range objects {
		listed.Insert(mirror.KeyOf(object))
		c.Observe(object)
	}
	for _, key := range c.Mirror.Stored(kind) {
		if !listed.Has(key) {
			c.ObserveDeleted(key, resourceVersion)
		}
	}
}

func (c *Core) noteForeign(object mirror.Object) (woken []string) {
	entry, ok := object.(*istio.ServiceEntry)
	switch {
	case !ok:
		return nil
	case c.Mirror.Owns(entry):
		return c.Plan.NoteForeign(entry.Name, nil, nil)
	}
	return c.Plan.NoteForeign(entry.Name, entry.Spec.Hosts, entry.Spec.Addresses)
}

func (c *Core) updateAll() {
	services := sets.New(c.Ledger.Services()...).Insert(c.Plan.Services()...).Insert(slices.Collect(maps.Keys(c.mapping.PodSelectors))...)
	c.update(sets.List(services), mirror.Cause{})
}

func (c *Core) update(services []string, cause mirror.Cause) {
	for i := 0; i < len(services); i++ {
		planned, woken := c.Plan.Update(services[i], c.Ledger.Views(services[i]))
		objects := make([]mirror.Object, 0, len(planned.Entries)+len(planned.Hosts))
		for _, entry := range planned.WorkloadEntries() {
			objects = append(objects, entry)
		}
		for _, host := range planned.Hosts {
			objects = append(objects, host.Entry)
		}
		for _, object := range objects {
			object.SetOwnerReferences(c.mapping.Owners)
		}
		c.Mirror.Want(services[i], objects, cause)
		services = append(services, woken...)
	}
}
