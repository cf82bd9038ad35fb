package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Where each machine registers the same few ports under one name, as Nomad's servers do, the ports are roles and
// not replicas. A machine is then one endpoint, and each port reaches only itself.

const maxRoles = 8

type machine struct{ source, address string }

// isRole reports whether a member is one of its machine's roles.
func (b *backend) isRole(m member) bool { return len(b.roles) > 0 && !m.split && !m.isKept() }

// roles gives the ports that are roles, sorted, or none.
func (t *translation) roles(b *backend) []int {
	if t.hasPods(b) && t.settings.PodPort != 0 {
		return nil // A port has one target for all endpoints that don't name their own, and podPort is that.
	}
	if t.query != "" {
		b = t.wholeService(b)
	}
	registered, count := map[int]int{}, 0
	for _, m := range b.members {
		if !m.isKept() && !m.split {
			registered[m.ports[mainPort].number]++
			count++
		}
	}
	first, known := t.previousRoles(b)
	if len(known) > 0 && (count == 0 || b.kept > 0) {
		return known
	}
	if len(registered) < 2 {
		return nil
	}
	// Machines come and go port by port, so known roles stay roles on less evidence.
	still, onKnown := []int{}, 0
	for _, port := range known {
		if registered[port] > 0 || port == first {
			still, onKnown = append(still, port), onKnown+registered[port]
		}
	}
	switch {
	case onKnown == count:
		return still
	case len(registered) <= maxRoles && b.kept == 0 && b.servesSideBySide(len(registered)):
		return slices.Sorted(maps.Keys(registered))
	case len(still) > 1 && 3*onKnown >= 2*count:
		return still
	}
	return nil
}

// wholeService gives a query's backend with all the instances of the query's service, where the sink has those.
// The results alone are only the healthy ones with some tags, in which roles would look like a move.
func (t *translation) wholeService(b *backend) *backend {
	at := slices.IndexFunc(b.members, func(m member) bool { return !m.isKept() && m.instance.Service != "" })
	if at < 0 {
		return b
	}
	whole, service := *b, b.members[at].instance.Service
	whole.members = nil
	views := t.lookUp(service, func(view catalog.View) bool { return view.Origin == b.members[at].view.Origin })
	for v := range views {
		for i := range views[v].Instances {
			instance := &views[v].Instances[i]
			if address, number := chooseAddress(*instance, fold(t.settings.Address)); isPort(number) {
				whole.members = append(whole.members, member{
					address: cleanAddress(address), ports: map[string]port{mainPort: {number: number}}, view: &views[v], instance: instance,
				})
			}
		}
	}
	if len(whole.members) == 0 && !t.awaits(service) {
		return b
	}
	return &whole
}

// previousRoles reads them from the main host, with the one that its first port reaches.
func (t *translation) previousRoles(b *backend) (first int, all []int) {
	if host := t.predecessor(b, b.mainHost()); host != nil {
		return rolesOf(host.Entry.Spec.Ports)
	}
	return 0, nil
}

func rolesOf(ports []*networking.ServicePort) (first int, all []int) {
	for _, port := range ports {
		if port.Name == rolePortName(int(port.Number)) {
			all = append(all, int(port.Number))
		}
	}
	if len(all) == 0 {
		return 0, nil
	}
	first = int(cmp.Or(ports[0].TargetPort, ports[0].Number))
	return first, sets.List(sets.New(all...).Insert(first))
}

// servesSideBySide reports whether several machines have all the ports, or one has them all with different tags.
// Tags alone say nothing of dynamic ports, where a canary has one of its own.
func (b *backend) servesSideBySide(ports int) bool {
	tagsByPort := map[machine]map[int]string{}
	for _, m := range b.members {
		if m.split {
			continue
		}
		at := machine{m.view.Source, m.address}
		if tagsByPort[at] == nil {
			tagsByPort[at] = map[int]string{}
		}
		tagsByPort[at][m.ports[mainPort].number] = strings.ToLower(strings.Join(m.instance.Tags, "\x00"))
	}
	complete := 0
	for _, tags := range tagsByPort {
		if len(tags) < ports {
			continue
		}
		tagsDiffer := sets.New(slices.Collect(maps.Values(tags))...).Len() == ports
		if complete++; complete > 1 || tagsDiffer && slices.Min(slices.Collect(maps.Keys(tags))) < dynamicPorts {
			return true
		}
	}
	return false
}

// reportFailingRoles tells of each port that gets traffic where nothing healthy listens. Istio can't leave an endpoint
// out of one port alone, and Consul's DNS keeps such a machine too.
func (t *translation) reportFailingRoles(b *backend, allFail bool) {
	if len(b.roles) == 0 {
		return
	}
	var machines []machine
	serving, registered := map[machine]sets.Set[int]{}, sets.New[int]()
	for _, m := range b.members {
		if !b.isRole(m) {
			continue
		}
		at, port := machine{m.view.Source, m.address}, m.ports[mainPort].number
		if registered.Insert(port); !slices.Contains(b.roles, port) {
			t.log.Add(problem.PortLeftOut, fmt.Sprintf("%s has the port %d, which the service's other machines don't register: add it to extraPorts to route it", describe(*m.instance), port))
		}
		if weight, _, _ := t.weight(m.health, m.instance.Weights, allFail); weight > 0 {
			if serving[at] == nil {
				machines, serving[at] = append(machines, at), sets.New[int]()
			}
			serving[at].Insert(port)
		}
	}
	for _, at := range machines {
		for _, port := range b.roles {
			if registered.Has(port) && !serving[at].Has(port) {
				t.log.Add(problem.RoleFailing, fmt.Sprintf("%s has no healthy instance on the port %d, but still gets that port's traffic, because its other ports are healthy", at.address, port))
			}
		}
	}
}

// withRoles points a host's first port at one role, and adds a port for each of the others.
func (t *translation) withRoles(b *backend, c claim, first *networking.ServicePort, choice portChoice) []*networking.ServicePort {
	if !slices.Contains(b.roles, int(first.Number)) {
		first.TargetPort = uint32(t.firstRole(b, choice))
	}
	ports := []*networking.ServicePort{first}
	target := int(cmp.Or(first.TargetPort, first.Number))
	for _, role := range b.roles {
		// Every machine is behind every port, so the host's own members needn't have this role.
		onRole := choice
		onRole.members = slices.DeleteFunc(slices.Clone(b.members), func(m member) bool { return !b.isRole(m) || m.ports[mainPort].number != role })
		protocol := t.protocolOf(mainPort, onRole, portNumbered(choice.previous, uint32(role)))
		if role == target {
			protocol = cmp.Or(upper(c.port.Protocol), protocol)
			first.Protocol = protocol
		}
		if role != int(first.Number) {
			ports = append(ports, &networking.ServicePort{Name: rolePortName(role), Number: uint32(role), Protocol: protocol})
		}
	}
	return ports
}

// firstRole gives the role for a first port whose number is none of theirs: the one that it reached, or else the one
// that has come in its place, or else the one that most of the host's members have.
func (t *translation) firstRole(b *backend, choice portChoice) int {
	had, known := rolesOf(choice.previous)
	if len(known) == 0 {
		reached := map[int]int{}
		for _, entry := range selectedEntries(choice.selector, t.previous.Entries) {
			reached[int(entry.Spec.Ports[mainPort])]++
		}
		had = mostCommon(reached, 0, 0)
	}
	if slices.Contains(b.roles, had) {
		return had
	}
	all, fresh := map[int]int{}, map[int]int{}
	for _, m := range choice.members {
		if port := m.ports[mainPort].number; b.isRole(m) && slices.Contains(b.roles, port) {
			if all[port]++; !slices.Contains(known, port) {
				fresh[port]++
			}
		}
	}
	return cmp.Or(mostCommon(fresh, 0, 0), mostCommon(all, 0, 0), b.roles[0])
}

// goneRole gives the port of a role that a host had and no longer has, if there is one.
func goneRole(previous, ports []*networking.ServicePort) uint32 {
	for _, port := range previous {
		if port.Name == rolePortName(int(port.Number)) && portNumbered(ports, port.Number) == nil {
			return port.Number
		}
	}
	return 0
}
