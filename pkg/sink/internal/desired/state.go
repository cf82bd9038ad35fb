// Package desired holds the objects that should exist. It has each service translated, and settles what services
// compete for, which is hosts and virtual IPs. It is pure.
package desired

import (
	"fmt"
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

// State is the objects of every service. A host stays with whoever had it first.
type State struct {
	mapping  *translate.Mapping
	cluster  *clusterview.View
	services map[string]record
	owners   map[string]string // the service of each host
	// waiting holds the services that want a host which they can't have. They ask again when it is free.
	waiting map[string]sets.Set[string]
	// followers holds the services whose objects depend on each service in the catalog.
	followers map[string]sets.Set[string]
	// moving holds the services that have a move, and reselecting those that have a selectorChange.
	moving, reselecting sets.Set[string]
	foreign             foreignEntries
	addresses           addresses
	// rangeFull means that some host went without a virtual IP.
	rangeFull bool
	// workloadEntries counts those that are objects. leaving is the service that is to give its own up.
	workloadEntries int
	leaving         string
}

// Service is one service's part of a State.
type Service struct {
	translate.Service
	Problems []common.Problem
	// Objects are those that should exist now. During a move they are in several namespaces.
	Objects []output.Object
	// Previous is what it had before. Its verdicts are only those with no entry.
	Previous translate.Service
}

// New starts an empty state.
func New(mapping *translate.Mapping) *State {
	return &State{
		mapping: mapping, cluster: &clusterview.View{}, services: map[string]record{}, owners: map[string]string{},
		waiting: map[string]sets.Set[string]{}, followers: map[string]sets.Set[string]{},
		moving: sets.New[string](), reselecting: sets.New[string](), foreign: newForeignEntries(), addresses: newAddresses(),
	}
}

// Configure changes the mapping. Every service needs an Update afterwards.
func (d *State) Configure(mapping *translate.Mapping) { d.mapping = mapping }

// SetCluster replaces what is known of the rest of the cluster. It returns the services that need an Update.
func (d *State) SetCluster(view *clusterview.View) (affected []string) {
	changed := view.ChangedSince(d.cluster)
	d.cluster = view
	for name, r := range d.services {
		if changed.HasAny(r.facts...) {
			affected = append(affected, name)
		}
	}
	slices.Sort(affected)
	return affected
}

func (d *State) translate(name string, claim *sinks.ServiceClaim, from translate.Catalog, previous translate.Service, log *problem.Log) translate.Service {
	in := translate.Input{Name: name, Mapping: d.mappingFor(name, from), Claim: claim, Catalog: from, Cluster: d.cluster, Previous: previous}
	return translate.Translate(in, log)
}

// Update translates a service anew. It also returns the services that need an Update in turn,
// because a host or an address that they wait for is free now.
func (d *State) Update(name string, from translate.Catalog) (next Service, affected []string) {
	kept, claim := d.services[name], d.mapping.Claims()[name]
	namespace := d.mapping.NamespaceUnder(claim)
	move := kept.moveTo(namespace)
	next.Previous = kept.objects()
	next.Previous.Verdicts = kept.unrouted
	if len(kept.hosts) == 0 {
		next.Previous.Hosts = kept.move.borrowHosts()
	}
	for _, host := range kept.denied {
		if d.waiting[host].Delete(name).Len() == 0 {
			delete(d.waiting, host)
		}
	}
	var log problem.Log
	next.Service = d.translate(name, claim, from, next.Previous, &log)
	d.setFollows(name, kept.follows, next.Follows)
	for _, host := range next.Previous.Hosts {
		switch owner, isWanted := d.owners[host.Name()], next.Host(host.Name()) != nil; {
		case owner == name && !isWanted:
			affected = append(affected, d.free(host.Name())...)
		case owner == "" && isWanted:
			d.addresses.restore(host)
		}
	}
	var denied []string
	next.Hosts = slices.DeleteFunc(next.Hosts, func(host translate.Host) bool {
		granted, freed := d.grant(name, host, &log)
		if affected = append(affected, freed...); !granted {
			denied = append(denied, host.Name())
			d.waiting[host.Name()] = d.waiting[host.Name()].Clone().Insert(name)
		}
		return !granted
	})
	if len(denied) > 0 {
		next.Service = next.WithoutUnusedCopies()
	}
	next.Problems = log.Problems(name)
	change := selectorChangeOf(kept, next.Previous, next.Service, namespace)
	if change != nil {
		change.interim = next.KeepSelectedBy(change.old)
	}
	next.Objects = append(objectsOf(next.Service, !move.hidesHosts()), d.updateOldCopies(name, move, next.Service, from)...)

	r, views := recordOf(next, namespace, claim), from.Views(name)
	r.move, r.selectorChange = move, change
	r.denied, r.skipped, r.summary = denied, countSkipped(views, next.Verdicts), summarize(claim, next.Service, views)
	d.workloadEntries += r.workloadEntries - kept.workloadEntries
	d.store(name, r)
	return next, affected
}

func (d *State) store(name string, r record) {
	d.moving.Delete(name)
	d.reselecting.Delete(name)
	if r.isEmpty() {
		delete(d.services, name)
		return
	}
	if d.services[name] = r; r.move != nil {
		d.moving.Insert(name)
	}
	if r.selectorChange != nil {
		d.reselecting.Insert(name)
	}
}

func countSkipped(views []catalog.View, verdicts []translate.Verdict) (instances int) {
	for _, view := range views {
		instances += view.Oversized
	}
	for _, verdict := range verdicts {
		if verdict.Reason != problem.LeftToDNS && slices.Contains(problem.Reasons, verdict.Reason) {
			instances++
		}
	}
	return instances
}

func (d *State) grant(service string, host translate.Host, log *problem.Log) (granted bool, affected []string) {
	name, owner := host.Name(), d.owners[host.Name()]
	if owner != "" && owner != service {
		log.Add(problem.HostClaimed, fmt.Sprintf("the host %s is skipped, because the service %.64q already has it", name, owner))
		return false, nil
	}
	if rival := d.foreign.claimant(name, d.mapping.Namespace, host.Entry.Namespace); rival != "" && owner == "" {
		log.Add(problem.HostClaimed, fmt.Sprintf("the host %s is skipped, because the ServiceEntry %s already has it", name, rival))
		return false, nil
	} else if rival != "" {
		log.Add(problem.HostClaimed, fmt.Sprintf("the newer ServiceEntry %s also has the host %s: remove it from one of the two", rival, name))
	}
	// Without an address, a TCP service would take over its port on every address.
	if spec := &host.Entry.Spec; len(spec.Addresses) == 0 {
		address, displaced, ok := d.addresses.assign(name, host.FixedIP, d.mapping, d.cluster.Share, d.foreign.hasAddress)
		if !ok {
			log.Add(problem.NoVirtualIP, fmt.Sprintf("the host %s is skipped, because %s has no free address: widen virtualIPRange", name, d.mapping.VirtualIPs))
			delete(d.owners, name)
			d.rangeFull = true
			return false, nil
		}
		spec.Addresses = []string{address.String()}
		if displaced != "" {
			affected = append(affected, d.owners[displaced])
		}
	}
	d.owners[name] = service
	return true, affected
}

func (d *State) free(host string) (affected []string) {
	delete(d.owners, host)
	d.addresses.release(host)
	return append(sets.List(d.waiting[host]), d.waitingForAddress()...)
}

// waitingForAddress names the services that may have found the range full, now that it may have room.
func (d *State) waitingForAddress() (affected []string) {
	if !d.rangeFull {
		return nil
	}
	d.rangeFull = false
	for _, host := range slices.Sorted(maps.Keys(d.waiting)) {
		affected = append(affected, sets.List(d.waiting[host])...)
	}
	return affected
}

// SetForeign records what someone else's ServiceEntry claims: nothing, once it is deleted.
// It returns the services that need an Update.
func (d *State) SetForeign(entry output.Foreign) (affected []string) {
	if entry.Namespace != d.mapping.Namespace {
		entry.Addresses = nil // Or a team could use up the range.
	}
	claimed := d.foreign.set(entry)
	if len(claimed) == 0 {
		return nil
	}
	for _, host := range claimed {
		affected = append(affected, sets.List(d.waiting[host])...)
		if owner := d.owners[host]; owner != "" {
			affected = append(affected, owner)
		}
	}
	return append(affected, d.waitingForAddress()...)
}

// ForgetForeign takes back what the ServiceEntries of a namespace claim, where that is no longer watched.
func (d *State) ForgetForeign(namespace string) (affected []string) {
	for key := range d.foreign.claims {
		if key.Namespace == namespace {
			affected = append(affected, d.SetForeign(output.Foreign{Namespace: namespace, Name: key.Name})...)
		}
	}
	return affected
}

// Services names the services that have objects or problems.
func (d *State) Services() []string { return slices.Collect(maps.Keys(d.services)) }

// Totals counts the services that have a host and the routed instances, and gathers all problems.
func (d *State) Totals() (services, instances int, problems []common.Problem) {
	for _, s := range d.services {
		if len(s.hosts) > 0 {
			services++
			instances += s.instances
		}
		problems = append(problems, s.problems...)
	}
	return services, instances, problems
}

// Skipped counts the instances that get no traffic for a fault in their registration.
func (d *State) Skipped() (instances int) {
	for _, s := range d.services {
		instances += s.skipped
	}
	return instances
}
