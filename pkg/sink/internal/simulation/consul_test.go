//go:build simulation

package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	namespace    = "mesh"
	instancePort = 8080
	slots        = 3
	// Replicas that share a machine need dynamic ports, since fixed ones would be different interfaces.
	firstDynamicPort = 21000
	// idLabel shows an instance's ID in an inline endpoint too, which has no annotations.
	idLabel = "id"
)

// bulk makes three instances too big for one event.
var bulk = map[string]string{"bulk": strings.Repeat("x", events.MaxDataBytes/slots)}

// datacenter is one Consul and its source. Each change gets a revision, which the instance carries
// as its weight, so that a WorkloadEntry shows how old its state is.
type datacenter struct {
	*world
	name     string
	adapter  *adapterPod
	revision int
	catalog  map[string]*[slots]events.Instance // An empty slot has no ID.
	// excluded is the service that the source's filter leaves out, if any.
	excluded string
	// dark means that Consul errs, and hidden that it lists services but shows no instance. They count spells.
	dark, hidden int
}

func newDatacenter(w *world, name string) *datacenter {
	dc := &datacenter{world: w, name: name, catalog: map[string]*[slots]events.Instance{}}
	dc.adapter = &adapterPod{datacenter: dc}
	for i := range w.services {
		service := fmt.Sprint("svc", i)
		dc.catalog[service] = &[slots]events.Instance{}
		for slot := range slots {
			if dc.isBulky(service) || w.chance(0.4) {
				dc.put(service, slot, events.Passing)
			}
		}
	}
	return dc
}

func (dc *datacenter) source() string { return namespace + "/" + dc.name }

func (dc *datacenter) keys() events.Keys { return events.Keys{[]byte("key of " + dc.name)} }

func (dc *datacenter) isBulky(service string) bool {
	return dc.parts && dc.name == "east" && service == "svc0"
}

func (dc *datacenter) names() []string { return slices.Sorted(maps.Keys(dc.catalog)) }

// instances gives what the source selects of a service.
func (dc *datacenter) instances(service string) []events.Instance {
	if service == dc.excluded {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(dc.catalog[service][:]), func(i events.Instance) bool { return i.ID == "" })
}

func (dc *datacenter) listed() sets.Set[string] {
	return sets.New(slices.DeleteFunc(dc.names(), func(name string) bool { return len(dc.instances(name)) == 0 })...)
}

// put registers an instance, or with no health deregisters it.
func (dc *datacenter) put(service string, slot int, health events.Health) {
	dc.revision++
	id := fmt.Sprint("i", slot)
	instance := events.Instance{}
	if health != "" {
		instance = events.Instance{
			ID: id, Node: events.Node{Name: "node"}, Health: health, Port: instancePort, Tags: []string{idLabel + "|" + id},
			Address: fmt.Sprintf("10.0.%d.%d", slot, dc.revision%250+1),
			Weights: events.Weights{Passing: dc.revision, Warning: dc.revision},
		}
		if dc.crowded {
			instance.Address = fmt.Sprintf("10.0.0.%d", dc.revision%7+1)
			instance.Port = firstDynamicPort + slot
		}
		if dc.isBulky(service) {
			instance.Node.Meta = bulk
		}
	}
	dc.catalog[service][slot] = instance
	if !isRoutable(instance) || service == dc.excluded {
		dc.judge.noteDown(endpoint{subject{dc.source(), service}, id}, dc.revision)
	}
	dc.note("consul", dc.name, service, id, health, dc.revision)
	dc.adapter.wake(service)
}

func isRoutable(i events.Instance) bool {
	return i.Health == events.Passing || i.Health == events.Warning
}

// changeSomething often changes a service twice in a row, which is when order matters.
func (dc *datacenter) changeSomething() {
	service := pick(dc.world, dc.names()...)
	if dc.chance(0.2) {
		dc.deregister(service)
	} else {
		dc.changeInstance(service)
	}
	if dc.chance(0.3) {
		dc.after(min(dc.upTo(time.Second), dc.faultsEnd-dc.elapsed), func() { dc.changeInstance(service) })
	}
}

func (dc *datacenter) changeInstance(service string) {
	health := pick(dc.world, events.Passing, events.Passing, events.Passing, events.Warning, events.Critical, events.Maintenance, "")
	dc.put(service, dc.random.IntN(slots), health)
}

func (dc *datacenter) deregister(service string) {
	for slot := range slots {
		dc.put(service, slot, "")
	}
}

// wipe removes every service at once. Half of the time they all come back.
func (dc *datacenter) wipe() {
	dc.note("wipe", dc.name)
	for _, service := range dc.names() {
		dc.deregister(service)
	}
	if dc.chance(0.5) {
		dc.after(dc.spell(), func() {
			for _, service := range dc.names() {
				dc.put(service, 0, events.Passing)
			}
		})
	}
}

// changeFilter replaces the adapter, as a change of its spec does.
func (dc *datacenter) changeFilter() {
	if dc.adapter.outbox == nil || dc.adapter.wrongClock != 0 {
		return
	}
	dc.adapter.stop()
	before := dc.excluded
	dc.excluded = pick(dc.world, append(dc.names(), "")...)
	dc.note("filter change", dc.name, dc.excluded)
	for _, service := range dc.names() {
		if service == before || service == dc.excluded {
			for slot, instance := range dc.catalog[service] {
				dc.put(service, slot, instance.Health)
			}
		}
	}
	dc.adapter.start()
}

func (dc *datacenter) goDark() { dc.doubtSpell("consul down", &dc.dark) }

func (dc *datacenter) hideInstances() { dc.doubtSpell("instances hidden", &dc.hidden) }

func (dc *datacenter) doubtSpell(what string, spells *int) {
	dc.note(what, dc.name)
	*spells++
	dc.adapter.wakeAll()
	dc.after(dc.spell(), func() {
		*spells--
		dc.adapter.wakeAll()
	})
}
