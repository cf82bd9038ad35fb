package desired

import (
	"fmt"
	"maps"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// registry settles who has each host and each virtual IP. A host stays with whoever had it first. Its methods return
// the services that need an update, because what they wait for is free now, or what they have is taken.
type registry struct {
	owners map[string]string // the service of each host
	// waiting holds the services that want a host which they can't have.
	waiting   index[string]
	foreign   foreignEntries
	addresses addresses
	// isRangeFull means that some host went without a virtual IP.
	isRangeFull bool
}

func newRegistry() *registry {
	return &registry{owners: map[string]string{}, waiting: index[string]{}, foreign: newForeignEntries(), addresses: newAddresses()}
}

// restore gives a service its stored hosts with their addresses, and names those that another service has.
func (r *registry) restore(service string, hosts []translate.Host) (taken []string) {
	for _, host := range hosts {
		switch r.owners[host.Name()] {
		case "":
			r.owners[host.Name()] = service
			r.addresses.restore(host)
		case service:
		default:
			taken = append(taken, host.Name())
		}
	}
	return taken
}

// carryOver frees the hosts that a service no longer wants. One that it has borrowed and still wants keeps its address.
func (r *registry) carryOver(service string, previous, next translate.Service) (affected []string) {
	for _, host := range previous.Hosts {
		owner := r.owners[host.Name()]
		isWanted := next.Host(host.Name()) != nil
		switch {
		case owner == service && !isWanted:
			affected = append(affected, r.free(host.Name())...)
		case owner == "" && isWanted:
			r.addresses.restore(host)
		}
	}
	return affected
}

// grant gives a service a host, and the host its address, unless someone else has it.
func (r *registry) grant(service string, host translate.Host, mapping *translate.Mapping, share clusterview.Share, log *problem.Log) (isGranted bool, affected []string) {
	name := host.Name()
	owner := r.owners[name]
	rival := r.foreign.rival(name, mapping.Namespace, host.Entry.Namespace)
	switch {
	case owner != "" && owner != service:
		log.Add(problem.HostClaimed, fmt.Sprintf("the host %s is skipped, because the service %.64q already has it", name, owner))
		return false, nil
	case rival != "" && owner == "":
		log.Add(problem.HostClaimed, fmt.Sprintf("the host %s is skipped, because the ServiceEntry %s already has it", name, rival))
		return false, nil
	case rival != "":
		log.Add(problem.HostClaimed, fmt.Sprintf("the newer ServiceEntry %s also has the host %s: remove it from one of the two", rival, name))
	}
	// Without an address, a TCP service would take over its port on every address.
	if spec := &host.Entry.Spec; len(spec.Addresses) == 0 {
		address, displaced, ok := r.addresses.assign(name, host.FixedIP, mapping, share, r.foreign.hasAddress)
		if !ok {
			log.Add(problem.NoVirtualIP, fmt.Sprintf("the host %s is skipped, because %s has no free address: widen virtualIPRange", name, mapping.VirtualIPs))
			delete(r.owners, name)
			r.isRangeFull = true
			return false, nil
		}
		spec.Addresses = []string{address.String()}
		if displaced != "" {
			affected = append(affected, r.owners[displaced])
		}
	}
	r.owners[name] = service
	return true, affected
}

func (r *registry) free(host string) (affected []string) {
	delete(r.owners, host)
	r.addresses.release(host)
	return append(r.waiting.at(host), r.waitingForAddress()...)
}

// waitingForAddress names the services that may have found the range full, now that it may have room.
func (r *registry) waitingForAddress() []string {
	if !r.isRangeFull {
		return nil
	}
	r.isRangeFull = false
	return r.waiting.at(slices.Collect(maps.Keys(r.waiting))...)
}

func (r *registry) setForeign(entry output.Foreign) (affected []string) {
	hosts := r.foreign.set(entry)
	if len(hosts) == 0 {
		return nil
	}
	affected = r.waiting.at(hosts...)
	for _, host := range hosts {
		if owner := r.owners[host]; owner != "" {
			affected = append(affected, owner)
		}
	}
	return append(affected, r.waitingForAddress()...)
}
