package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// An address can be one of Consul's own names. A proxy would resolve that to a virtual IP of ours, which leads nowhere,
// so the name is followed here, as Consul's DNS would.

// maxLookUps bounds the work for one service.
const maxLookUps = 20_000

// target is an address that a registered one stands for. Its health is the worst on the way there.
type target struct {
	address string
	health  events.Health
	// followed means that the way there leads through another service's instances.
	followed bool
}

// follower follows the addresses of one service.
type follower struct {
	subject *subject
	// lookUps counts the instances that it has looked at.
	lookUps int
}

// search gathers what one registered address stands for.
type search struct {
	targets []target
	// failure tells of the first name on the way that can't be followed.
	failure string
	// awaited means that some service on the way is yet to be heard of.
	awaited bool
}

// hop is an instance on the way, and the name that it was found under.
type hop struct {
	view     *catalog.View
	instance *events.Instance
	name     consulname.Name
}

func (h hop) isSame(other hop) bool {
	return h.name.Kind == other.name.Kind && h.name.Name == other.name.Name && h.view.Source == other.view.Source &&
		h.instance.ID == other.instance.ID && h.instance.Node.Name == other.instance.Node.Name
}

func (f *follower) parseName(address string) (consulname.Name, bool) {
	if domain, ok := consulname.DomainOf(f.subject.suffix()); ok {
		return consulname.Parse(address, domain)
	}
	return consulname.Parse(address)
}

// isAddress also takes a Consul name that is no valid hostname, such as one with an underscore.
func (f *follower) isAddress(registered string) bool {
	if cleanAddress(registered) != "" {
		return true
	}
	name, ok := f.parseName(registered)
	return ok && name.Kind != consulname.Other
}

func (f *follower) follow(view *catalog.View, instance *events.Instance, registered string) (found search) {
	own := consulname.Name{Kind: consulname.Service, Name: f.subject.name}
	if f.subject.query != "" {
		own = consulname.Name{Kind: consulname.Query, Name: f.subject.query}
	}
	f.visit(&found, []hop{{view, instance, own}}, registered, instance.Health)
	return found
}

// visit follows an address of the last instance on the way.
func (f *follower) visit(found *search, way []hop, address string, health events.Health) {
	at := way[len(way)-1]
	name, isName := f.parseName(address)
	fail := func(why string) {
		found.failure = cmp.Or(found.failure, fmt.Sprintf("the address %.100q %s", problem.SafeToShow(address), why))
	}
	if !isName {
		if clean := cleanAddress(address); clean != "" {
			found.targets = append(found.targets, target{clean, health, len(way) > 1})
		} else {
			fail("isn't a usable IP address or hostname")
		}
		return
	}
	node := name.NodeOf(at.instance, at.name, at.view.Origin)
	switch {
	case node != nil && fold(node.Address) == fold(address):
		fail("is also its node's address, so it forms a loop")
	case node != nil:
		// With the node in the place of the instance's own, a name in the node's address is read like any other.
		next := *at.instance
		next.Node = *node
		next.AddressNode = nil
		f.visit(found, append(slices.Clone(way[:len(way)-1]), hop{at.view, &next, at.name}), registration{&next}.nodeAddress(f.subject.wantsIPv6()), health)
	case name.Kind == consulname.Node:
		fail("refers to a node that the source can't see in its datacenter")
	case name.Kind == consulname.Other:
		fail("is a kind of Consul name that can't be followed")
	case len(way) > consulname.MaxHops:
		fail(fmt.Sprintf("is at the end of a chain of more than %d Consul names", consulname.MaxHops))
	default:
		if why := f.visitService(found, way, name, health); why != "" {
			fail(why)
		}
	}
}

// visitService follows a name to the instances behind it. It gives the reason where it finds none.
func (f *follower) visitService(found *search, way []hop, name consulname.Name, health events.Health) (why string) {
	service := name.ServiceName()
	from := way[len(way)-1].view.Origin
	views := f.subject.lookUp(service, func(view catalog.View) bool { return name.IsAt(from, view.Origin) })
	if len(views) == 0 && f.subject.await(service) {
		found.awaited = true
	}
	why = fmt.Sprintf("refers to the %s %.64q, but no source of this sink has sent a matching instance", name.Kind, name.Name)
	loops := false
	for v := range views {
		for i := range views[v].Instances {
			next := hop{&views[v], &views[v].Instances[i], name}
			f.lookUps++
			if f.lookUps > maxLookUps {
				return fmt.Sprintf("can't be followed: the service's addresses lead to over %d instances", maxLookUps)
			}
			if !name.Selects(next.instance) {
				continue
			}
			if slices.ContainsFunc(way, next.isSame) {
				loops = true
				continue
			}
			why = ""
			address, _ := registration{next.instance}.address(fold(f.subject.settings.Address), f.subject.wantsIPv6())
			f.visit(found, append(slices.Clip(way), next), address, worse(health, next.instance.Health))
		}
	}
	if loops {
		return "forms a loop of Consul names"
	}
	return why
}

var fromBestToWorst = []events.Health{events.Passing, events.Warning, events.Critical, events.Maintenance}

func worse(a, b events.Health) events.Health {
	if slices.Index(fromBestToWorst, b) > slices.Index(fromBestToWorst, a) || !slices.Contains(fromBestToWorst, b) {
		return b
	}
	return a
}
