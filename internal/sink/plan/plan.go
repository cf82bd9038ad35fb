// Package plan holds the objects that should exist. It settles what services compete for,
// which is hosts and virtual IPs. It is pure.
package plan

import (
	"fmt"
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Plan is the objects of every service. A host stays with whoever had it first.
type Plan struct {
	mapping  *translate.Mapping
	services map[string]Service
	owners   map[string]string // the service of each host
	// waiting holds the services that want a host which they can't have. They ask again when it is free.
	waiting   map[string]sets.Set[string]
	foreign   foreignEntries
	addresses addresses
	// rangeFull means that some host went without a virtual IP.
	rangeFull bool
}

// Service is one service's part of a Plan.
type Service struct {
	translate.Service
	Problems []common.Problem
	skipped  int
	denied   []string
}

// New starts an empty plan.
func New(mapping *translate.Mapping) *Plan {
	return &Plan{
		mapping: mapping, services: map[string]Service{}, owners: map[string]string{},
		waiting: map[string]sets.Set[string]{}, foreign: newForeignEntries(), addresses: newAddresses(),
	}
}

// Configure changes the mapping. Every service needs an Update afterwards.
func (p *Plan) Configure(mapping *translate.Mapping) { p.mapping = mapping }

// RestoreHost adopts a ServiceEntry that was there at the start, with its ports and virtual IP.
func (p *Plan) RestoreHost(service string, entry *istio.ServiceEntry) {
	host, s := translate.Host{Entry: entry}, p.services[service]
	s.Hosts = append(s.Hosts, host)
	p.services[service], p.owners[host.Name()] = s, service
	if len(entry.Spec.Addresses) == 1 {
		p.addresses.restore(host.Name(), entry.Spec.Addresses[0])
	}
}

// RestoreEntry adopts a WorkloadEntry that was there at the start.
func (p *Plan) RestoreEntry(service string, entry *istio.WorkloadEntry) {
	s := p.services[service]
	s.Entries = append(s.Entries, entry)
	p.services[service] = s
}

// Update translates a service anew. It also returns the services that need an Update in turn,
// because a host or an address that they wait for is free now.
func (p *Plan) Update(name string, views []translate.View) (next Service, woken []string) {
	previous := p.services[name]
	for _, host := range previous.denied {
		if p.waiting[host].Delete(name).Len() == 0 {
			delete(p.waiting, host)
		}
	}
	var log problem.Log
	next.Service = p.mapping.Service(name, views, previous.Service, &log)
	for _, host := range previous.Hosts {
		if next.Host(host.Name()) == nil {
			woken = append(woken, p.free(host.Name())...)
		}
	}
	next.Hosts = slices.DeleteFunc(next.Hosts, func(host translate.Host) bool {
		granted, freed := p.grant(name, host, &log)
		if woken = append(woken, freed...); !granted {
			next.denied = append(next.denied, host.Name())
			p.waiting[host.Name()] = p.waiting[host.Name()].Clone().Insert(name)
		}
		return !granted
	})
	next.Problems = log.Problems(name)
	next.skipped = countSkipped(views, next.Verdicts)
	if len(next.Hosts)+len(next.Entries)+len(next.Problems) == 0 {
		delete(p.services, name)
	} else {
		kept := next
		kept.Verdicts = nil // They are for the caller, and would double the memory.
		p.services[name] = kept
	}
	return next, woken
}

func countSkipped(views []translate.View, verdicts []translate.Verdict) (instances int) {
	for _, view := range views {
		instances += view.Oversized
	}
	for _, verdict := range verdicts {
		if slices.Contains(problem.Reasons, verdict.Reason) {
			instances++
		}
	}
	return instances
}

func (p *Plan) grant(service string, host translate.Host, log *problem.Log) (granted bool, woken []string) {
	name, owner := host.Name(), p.owners[host.Name()]
	if owner != "" && owner != service {
		log.Add(problem.HostClaimed, fmt.Sprintf("%s is left alone: the service %.64q has it", name, owner))
		return false, nil
	}
	if rival := p.foreign.claimant(name); rival != "" && owner == "" {
		log.Add(problem.HostClaimed, fmt.Sprintf("%s is left alone: the ServiceEntry %s has it", name, rival))
		return false, nil
	} else if rival != "" {
		log.Add(problem.HostClaimed, fmt.Sprintf("the ServiceEntry %s claims %s too, and came later", rival, name))
	}
	// Without an address, a TCP service would take over its port on every address.
	if spec := &host.Entry.Spec; len(spec.Addresses) == 0 {
		address, displaced, ok := p.addresses.assign(name, host.FixedIP, p.mapping, p.foreign.hasAddress)
		if !ok {
			log.Add(problem.NoVirtualIP, fmt.Sprintf("%s is left out: %s has no free address", name, p.mapping.VirtualIPs))
			delete(p.owners, name)
			p.rangeFull = true
			return false, nil
		}
		spec.Addresses = []string{address.String()}
		if displaced != "" {
			woken = append(woken, p.owners[displaced])
		}
	}
	p.owners[name] = service
	return true, woken
}

func (p *Plan) free(host string) (woken []string) {
	delete(p.owners, host)
	p.addresses.release(host)
	return append(sets.List(p.waiting[host]), p.waitingForAddress()...)
}

// waitingForAddress names the services that may have found the range full, now that it may have room.
func (p *Plan) waitingForAddress() (woken []string) {
	if !p.rangeFull {
		return nil
	}
	p.rangeFull = false
	for _, host := range slices.Sorted(maps.Keys(p.waiting)) {
		woken = append(woken, sets.List(p.waiting[host])...)
	}
	return woken
}

// NoteForeign records what someone else's ServiceEntry claims: nothing, once it is deleted.
// It returns the services that need an Update.
func (p *Plan) NoteForeign(name string, hosts, addresses []string) (woken []string) {
	affected := p.foreign.set(name, hosts, addresses)
	if len(affected) == 0 {
		return nil
	}
	for _, host := range affected {
		woken = append(woken, sets.List(p.waiting[host])...)
		if owner := p.owners[host]; owner != "" {
			woken = append(woken, owner)
		}
	}
	return append(woken, p.waitingForAddress()...)
}

// Services names the services that have a part in the plan.
func (p *Plan) Services() []string { return slices.Collect(maps.Keys(p.services)) }

// Totals counts the services that have a host and the routed instances, and gathers all problems.
func (p *Plan) Totals() (services, instances int, problems []common.Problem) {
	for _, s := range p.services {
		if len(s.Hosts) > 0 {
			services++
			instances += len(s.Entries)
		}
		problems = append(problems, s.Problems...)
	}
	return services, instances, problems
}

// Skipped counts the instances that get no traffic for a fault in their registration.
func (p *Plan) Skipped() (instances int) {
	for _, s := range p.services {
		instances += s.skipped
	}
	return instances
}
