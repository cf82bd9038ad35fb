// Package desired holds the objects that should exist. It settles what services compete for, which is hosts, virtual
// IPs and room for WorkloadEntries. It is pure, and knows nothing of the order of writes.
package desired

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// istiod's work for a change grows with the WorkloadEntries in the namespace, so Auto keeps those within a budget.
const (
	// A new service gets WorkloadEntries while the catalog is small and they fit.
	smallCatalog = 200
	roomForNew   = 500
	// mostWorkloadEntries is far above that, so that the growth of a small catalog moves no service.
	mostWorkloadEntries = 1000
)

// Environment is all that the objects depend on, beside the catalog and what they were before.
type Environment struct {
	Mapping *translate.Mapping
	Cluster *clusterview.View
	// Hostnames is nil where none is looked up.
	Hostnames translate.Hostnames
	// Unread are the namespaces that may have claims which can't be read.
	Unread sets.Set[string]
	// AnyListFits means that the output puts no limit on inline endpoints, so that Auto always chooses those.
	AnyListFits bool
}

// State is the objects of every service. The methods that change it return the services that need an update.
type State struct {
	// Environment may be changed, with an update of the services that depend on the change.
	Environment
	services map[string]record
	registry *registry
	// followers holds the services whose objects depend on each service in the catalog.
	followers index[string]
	// moving holds the services that have stand-ins.
	moving sets.Set[string]
	// usedEntries counts the WorkloadEntries that are objects. shedding is the service that is to give its own up.
	usedEntries int
	shedding    string
}

// Service is one service's part of a State.
type Service struct {
	translate.Service
	Problems []common.Problem
	Wanted   output.Wanted
}

// New starts an empty state.
func New(environment Environment) *State {
	return &State{
		Environment: environment,
		services:    map[string]record{},
		registry:    newRegistry(),
		followers:   index[string]{},
		moving:      sets.New[string](),
	}
}

// Restore adopts stored objects, with their ports and virtual IPs. It calls believed for those that may stand for
// their service until that is heard of.
func (d *State) Restore(stored output.Stored, believed func(service string, objects translate.Service)) (affected []string) {
	starts := map[string]*start{}
	for _, c := range copiesOf(stored, d.Mapping, d.Cluster.Share) {
		r := d.services[c.service]
		if r.isIn(c.namespace) {
			continue
		}
		// One at a time, since all inline endpoints as entries would double the memory.
		objects := translate.Restore(c.hosts, c.entries)
		found := place(objects, c.namespace, nil)
		copied := standIn{placement: found}
		if c.namespace != d.Mapping.Namespace {
			copied.found = &found
			copied.untrusted = !d.Mapping.Delegations.Allow(c.namespace, c.service) // A team can write such objects for any service.
		}
		if !copied.untrusted {
			believed(c.service, objects)
		}
		if !copied.untrusted && r.placement.isEmpty() {
			if starts[c.service] == nil {
				starts[c.service] = &start{}
			}
			starts[c.service].add(found, d.registry.restore(c.service, objects.Hosts))
		}
		if copied.hasHosts() {
			r.standIns = append(r.standIns, copied)
		}
		d.store(c.service, r)
		affected = append(affected, c.service)
	}
	for name, s := range starts {
		r := d.services[name]
		r.placement = s.merge(d.Mapping.NamespaceUnder(d.Mapping.Claims()[name]))
		r.hasHome = false
		d.store(name, r)
	}
	for _, entry := range stored.Foreign {
		affected = append(affected, d.SetForeign(entry)...)
	}
	return affected
}

// Input gives what a service is to be translated from.
func (d *State) Input(name string, from translate.Catalog) translate.Input {
	return d.input(name, d.Mapping.Claims()[name], from, d.services[name].previous())
}

func (d *State) input(name string, claim *sinks.ServiceClaim, from translate.Catalog, previous translate.Service) translate.Input {
	return translate.Input{
		Name:      name,
		Mapping:   d.Mapping,
		Claim:     claim,
		Catalog:   from,
		Cluster:   d.Cluster,
		Hostnames: d.Hostnames,
		Forms:     translate.Forms{NoRoomForEntries: d.AnyListFits || !d.hasRoom(name, from), AnyListFits: d.AnyListFits},
		Previous:  previous,
	}
}

// Settle makes a translation the service's objects, as far as their hosts and addresses are free.
func (d *State) Settle(in translate.Input, built translate.Service, log *problem.Log) (settled Service, affected []string) {
	name := in.Name
	before := d.services[name]
	d.registry.waiting.remove(name, before.denied...)
	affected = d.registry.carryOver(name, in.Previous, built)
	var denied []string
	built.Hosts = slices.DeleteFunc(built.Hosts, func(host translate.Host) bool {
		isGranted, displaced := d.registry.grant(name, host, d.Mapping, d.Cluster.Share, log)
		affected = append(affected, displaced...)
		if !isGranted {
			denied = append(denied, host.Name())
		}
		return !isGranted
	})
	if len(denied) > 0 {
		d.registry.waiting.add(name, denied...)
		built = built.WithoutUnusedCopies()
	}

	settled = Service{Service: built, Problems: log.Problems(name)}
	home := d.Mapping.NamespaceUnder(in.Claim)
	r := newRecord(settled, place(built, home, in.Claim), in.Catalog.Views(name))
	r.denied = denied
	translateAgain := func(old placement) translate.Service {
		again := d.input(name, old.claim, in.Catalog, old.unpack())
		return translate.Build(translate.Resolve(again, &problem.Log{})) // The home's objects have the same problems.
	}
	isHeardOf := slices.ContainsFunc(in.Catalog.Views(name), func(view catalog.View) bool { return !view.Restored })
	for _, s := range before.standInsFor(home) {
		s = s.follow(built, isHeardOf, translateAgain)
		s.stays = d.stays(name, r, s, in.Catalog)
		r.standIns = append(r.standIns, s)
	}
	d.store(name, r)
	settled.Wanted = r.wanted()
	return settled, affected
}

// stays reports whether a service may yet belong where a stand-in is. An unread namespace may claim it. And untrusted
// objects stand for no service, so they stay until the source has told whether it exists.
func (d *State) stays(name string, r record, s standIn, from translate.Catalog) bool {
	return d.Unread.Has(s.namespace) || s.untrusted && !r.hasHosts() && from.Awaits(name)
}

func (d *State) store(name string, r record) {
	before := d.services[name]
	d.followers.remove(name, before.follows...)
	d.followers.add(name, r.follows...)
	d.usedEntries += r.usedEntries - before.usedEntries
	d.moving.Delete(name)
	if len(r.standIns) > 0 {
		d.moving.Insert(name)
	}
	d.services[name] = r
	if r.isEmpty() {
		delete(d.services, name)
	}
}

// ReviewMoves forgets the stand-ins of which the output has nothing left, and finds those that may go now, or must stay.
func (d *State) ReviewMoves(from translate.Catalog, holds func(service, namespace string) bool) (affected []string) {
	for _, name := range sets.List(d.moving) {
		r := d.services[name]
		count := len(r.standIns)
		r.standIns = slices.DeleteFunc(r.standIns, func(s standIn) bool { return !s.stays && !holds(name, s.namespace) })
		hasChanged := func(s standIn) bool { return s.stays != d.stays(name, r, s, from) }
		if len(r.standIns) < count || slices.ContainsFunc(r.standIns, hasChanged) {
			d.store(name, r)
			affected = append(affected, name)
		}
	}
	return affected
}

func (d *State) hasRoom(name string, from translate.Catalog) bool {
	if d.services[name].hasHosts() {
		return name != d.shedding
	}
	wanted := d.usedEntries
	for _, view := range from.Views(name) {
		wanted += len(view.Instances)
	}
	return from.Size() <= smallCatalog && wanted <= roomForNew
}

// Shed chooses the biggest service that can give up its WorkloadEntries, while such services have too many. To call it
// once a second spreads a migration out. Entries that must stay don't count, or one giant would move all the others.
func (d *State) Shed() (affected []string) {
	var biggest string
	var most, movable int
	for name, r := range d.services {
		if !r.mayGoInline {
			continue
		}
		movable += r.usedEntries
		if r.usedEntries > most || r.usedEntries == most && name < biggest {
			biggest = name
			most = r.usedEntries
		}
	}
	if movable <= mostWorkloadEntries {
		d.shedding = ""
		return nil
	}
	d.shedding = biggest
	return []string{biggest}
}

// SetCluster replaces what is known of the rest of the cluster.
func (d *State) SetCluster(view *clusterview.View) (affected []string) {
	changed := view.ChangedSince(d.Cluster)
	d.Cluster = view
	return d.where(func(r record) bool { return changed.HasAny(r.facts...) })
}

// HostnamesInUse gives those whose look-up some service depends on.
func (d *State) HostnamesInUse() sets.Set[translate.MachineName] {
	names := sets.New[translate.MachineName]()
	for _, r := range d.services {
		names.Insert(r.hostnames...)
	}
	return names
}

// WithHostnames names the services that depend on some of them.
func (d *State) WithHostnames(names sets.Set[translate.MachineName]) []string {
	return d.where(func(r record) bool { return names.HasAny(r.hostnames...) })
}

// SetForeign records what someone else's ServiceEntry takes: nothing, once it is deleted.
func (d *State) SetForeign(entry output.Foreign) (affected []string) {
	if entry.Namespace != d.Mapping.Namespace {
		entry.Addresses = nil // Or a team could use up the range.
	}
	return d.registry.setForeign(entry)
}

// ForgetForeign frees what the ServiceEntries of a namespace take, where that is no longer watched.
func (d *State) ForgetForeign(namespace string) (affected []string) {
	for _, name := range d.registry.foreign.in(namespace) {
		affected = append(affected, d.SetForeign(output.Foreign{Namespace: namespace, Name: name})...)
	}
	return affected
}

// WithFollowers adds to the services that have changed in the catalog those whose objects depend on them.
func (d *State) WithFollowers(changed []string) []string {
	followers := slices.DeleteFunc(d.followers.at(changed...), func(name string) bool { return slices.Contains(changed, name) })
	return append(changed, followers...)
}

// Waiting names the services that depend on one which was yet to be heard of. A listing may end that wait.
func (d *State) Waiting() []string { return d.where(func(r record) bool { return r.waits }) }

// Services names those that have objects or problems.
func (d *State) Services() []string { return d.where(func(record) bool { return true }) }

// Uses reports whether some service has objects in a namespace, or belongs there.
func (d *State) Uses(namespace string) bool {
	return len(d.where(func(r record) bool { return r.isIn(namespace) })) > 0
}

func (d *State) where(holds func(record) bool) (services []string) {
	for name, r := range d.services {
		if holds(r) {
			services = append(services, name)
		}
	}
	slices.Sort(services)
	return services
}

// Wanted gives a service's objects, as they were last settled.
func (d *State) Wanted(service string) output.Wanted { return d.services[service].wanted() }

// Summary is zero for a service that isn't claimed.
func (d *State) Summary(service string) (summary Summary) {
	if r := d.services[service]; r.summary != nil {
		summary = *r.summary
		summary.Moving = len(r.standIns) > 0
	}
	return summary
}

// Totals is a count of a State.
type Totals struct {
	// Services have a host. Instances are routed to, and Skipped are not, for a fault in their registration.
	Services, Instances, Skipped int
	Problems                     []common.Problem
	// EmptyHosts has those with no endpoint, and tells of each whether its instances have all left Consul.
	EmptyHosts map[string]bool
}

// Totals counts.
func (d *State) Totals() (totals Totals) {
	totals.EmptyHosts = map[string]bool{}
	for _, r := range d.services {
		maps.Copy(totals.EmptyHosts, r.emptyHosts)
		if r.hasHosts() {
			totals.Services++
			totals.Instances += r.instances
		}
		totals.Skipped += r.skipped
		totals.Problems = append(totals.Problems, r.problems...)
	}
	return totals
}
