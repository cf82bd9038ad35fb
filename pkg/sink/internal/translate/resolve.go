package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

const maxWeight = 65535

// resolver turns a service's instances into members.
type resolver struct {
	*subject
	follower *follower
}

// resolve gives the service's backends with their members. The first is the one whose hosts name no datacenter.
func resolve(s *subject) []*backend {
	r := resolver{subject: s, follower: &follower{subject: s}}
	backends := r.backends()
	for _, b := range backends {
		r.keepRestored(b)
		for _, view := range b.views {
			r.addInstances(b, view)
		}
		r.weigh(b)
		b.name = b.chooseName()
		b.tags = b.chooseTags()
		for _, m := range filter(b.members, isLive) {
			m.labels = labelsOf(s, m, b.tags)
		}
	}
	return backends
}

func (r resolver) backends() []*backend {
	plain := &backend{subject: r.subject, id: backendID(r.mapping.Sink, r.name), domain: r.ofKind(r.suffix()), isPlain: true}
	backends := []*backend{plain}
	for i := range r.views {
		view := &r.views[i]
		switch {
		case r.frozen.Has(view.Source):
		case view.Source == r.mapping.Sources[0] || isSet(r.settings.Hosts.MergeDatacenters):
			plain.views = append(plain.views, view)
		default:
			domain := r.domainAt(view.Origin)
			at := slices.IndexFunc(backends, func(b *backend) bool { return b.domain == domain })
			if at < 0 {
				at = len(backends)
				// The suffix is no part of the ID, so that changing it rewrites no WorkloadEntry.
				id := backendID(r.mapping.Sink, r.name, domainOf(view.Origin, ""))
				backends = append(backends, &backend{subject: r.subject, id: id, domain: domain})
			}
			backends[at].views = append(backends[at].views, view)
		}
	}
	return backends
}

func (r resolver) addInstances(b *backend, view *catalog.View) {
	if view.Oversized > 0 {
		r.log.Add(problem.TooLarge, problem.Oversized(view.Oversized))
	}
	for i := range view.Instances {
		o := &outcome{registration: registration{&view.Instances[i]}, source: view.Source, datacenter: labelValue(clusterOf(view.Origin))}
		b.outcomes = append(b.outcomes, o)
		o.reason, o.message = r.admit(b, view, o)
		o.isSkipped = o.reason != "" && o.reason != reasonAwaited
		if slices.Contains(problem.Reasons, o.reason) {
			r.report(o.reason, "%s is skipped: %s", o.registration, o.message)
		}
	}
}

// admit makes members of an instance, or tells why it can't have any.
func (r resolver) admit(b *backend, view *catalog.View, o *outcome) (reason, message string) {
	instance := o.registration
	registered, number := instance.address(fold(r.settings.Address), r.wantsIPv6())
	var role sinks.Role
	role, o.isSplit = r.splitRole(instance)
	number = cmp.Or(number, int(role.Port), int(r.settings.Port))
	pod := r.podAt(view.Source, registered, number)
	if !b.hasPods() {
		pod = nil
	}
	if pod != nil && !isIP(cleanAddress(registered)) {
		registered = pod.Addresses[0] // No proxy can resolve a pod's own hostname.
	}
	switch {
	case isSet(r.settings.Exclude):
		return reasonExcluded, "the sink's settings exclude the service"
	case r.isRegisteredHere(instance):
		return reasonRegistered, "a ConsulRegistrar has registered it for this cluster's pods, which the mesh reaches directly"
	case instance.Kind != "" && instance.Kind != "typical" && !isSet(r.settings.IncludeConnect):
		return reasonConnect, fmt.Sprintf("its kind is %.32q, and includeConnect is off", instance.Kind)
	case fold(instance.Meta["external-source"]) == "kubernetes" && !isSet(r.settings.IncludeKubernetes):
		return reasonKubernetes, "it was synced from Kubernetes, and includeKubernetes is off"
	case fold(instance.Meta["managed-by"]) == "consul-k8s-endpoints-controller" && !isSet(r.settings.IncludeKubernetes):
		return reasonKubernetes, "it is a pod that consul-k8s registered, and includeKubernetes is off"
	case !r.follower.isAddress(registered):
		return problem.InvalidAddress, fmt.Sprintf("its address %.64q isn't a usable IP address or hostname", problem.SafeToShow(registered))
	case number == 0:
		return problem.InvalidPort, "it is registered with no port: set port for this service in the IstioSink or its ServiceClaim"
	case !isPort(number):
		return problem.InvalidPort, fmt.Sprintf("its port %d is not from 1 to 65535", number)
	case instance.isOnlyUDP():
		return problem.UDP, "it uses UDP, which Istio doesn't route"
	}
	m := member{
		registration: instance, outcome: o, source: o.source, datacenter: o.datacenter, isSplit: o.isSplit,
		ports: instance.ports(number, r.subject), tags: instance.tagSet(), locality: instance.locality(view.Origin),
	}
	for _, declared := range r.settings.Ports {
		if m.ports[portName(declared.Name)].number == 0 {
			return problem.MissingPort, fmt.Sprintf("it lacks the named port %q, which the ports setting requires", declared.Name)
		}
	}
	if own := r.machineNames.address(view, instance.Instance, registered); own != registered {
		if unsafe, _ := r.whyUnsafe(view.Source, own, m.ports); unsafe == "" { // Or a name that works would be skipped.
			registered = own
		}
	}
	found := r.follower.follow(view, instance.Instance, registered)
	m.isPod = pod != nil
	if m.isPod && pod.State != clusterview.PodReady {
		for i := range found.targets {
			found.targets[i].health = worse(found.targets[i].health, events.Critical)
		}
	}
	return r.addAddresses(b, m, found)
}

// splitRole gives the first of splitByTag that an instance has.
func (r resolver) splitRole(instance registration) (sinks.Role, bool) {
	for _, role := range r.settings.SplitByTag {
		if instance.hasTag(fold(role.Tag)) {
			return role, true
		}
	}
	return sinks.Role{}, false
}

// addAddresses adds a member for each usable address that the registered one stands for.
func (r resolver) addAddresses(b *backend, m member, found search) (reason, message string) {
	if found.awaited && r.keepFollowed(b, m) {
		return reasonAwaited, "its address refers to a service for which no event has arrived yet, so its endpoints are unchanged"
	}
	if len(found.targets) == 0 {
		return problem.NameNotFollowed, found.failure
	}
	before := len(b.members)
	for _, to := range found.targets {
		reason, message = r.whyUnusable(m.source, to.address, m.ports)
		if reason != "" {
			continue
		}
		added := m
		added.address = to.address
		added.health = to.health
		added.isFollowed = to.followed
		b.members = append(b.members, &added)
	}
	if len(b.members) == before {
		return reason, message
	}
	if found.failure != "" {
		r.report(problem.NameNotFollowed, "%s is only partly routed: %s", m.registration, found.failure)
	}
	return "", ""
}

func (r resolver) whyUnusable(source, address string, ports map[string]port) (reason, message string) {
	resolution := upper(r.settings.Resolution)
	if !isIP(address) && (resolution == "STATIC" || resolution == "NONE") {
		return problem.HostnameNotRouted, "its address is a hostname, but resolution is " + resolution + ": set resolution to AUTO"
	}
	return r.whyUnsafe(source, address, ports)
}

func (r resolver) whyUnsafe(source, address string, ports map[string]port) (reason, message string) {
	if kind := whyForbidden(address, ports); kind != "" {
		return problem.InvalidAddress, fmt.Sprintf("its address %s is %s", address, kind)
	}
	// ztunnel would take the address for a workload's, and calls to that Service would skip its waypoint.
	if service := r.cluster.ServiceAt(address); service != "" && r.networkOf(source) == "" {
		return problem.InvalidAddress, fmt.Sprintf("its address %s is the ClusterIP of the Service %s, which is in the mesh already", address, service)
	}
	return "", ""
}

// keepRestored makes members of the stored endpoints of a backend's sources that are yet to be heard.
func (r resolver) keepRestored(b *backend) {
	if r.restored.Len() == 0 || isSet(r.settings.Exclude) {
		return
	}
	for _, e := range r.memory.endpoints {
		if b.hasSource(e.source) && r.restored.Has(e.source) || r.frozen.Has(e.source) && e.backend == b.id {
			r.keep(b, e)
		}
	}
}

// keepFollowed carries over an instance's endpoints for another service's addresses, so that a restart removes nothing.
func (r resolver) keepFollowed(b *backend, m member) (hasKept bool) {
	if !r.isHealthy(m.registration.Health) {
		return false
	}
	instance := r.mapping.EntryName(m.source, r.name, m.registration.Node.Name, m.registration.ID)
	for _, e := range r.memory.endpoints {
		if e.instance == instance && e.name != instance {
			r.keep(b, e)
			hasKept = true
		}
	}
	return hasKept
}

func (r resolver) keep(b *backend, e *storedEndpoint) {
	m := &member{
		registration: e.registration(r.podSelector), kept: e,
		source: e.source, datacenter: e.datacenter, address: e.address, labels: e.labels, locality: e.locality,
		ports: make(map[string]port, len(e.ports)), isUp: true, weight: e.weight, isSplit: r.isSplitOff(e),
	}
	for name, number := range e.ports {
		m.ports[name] = port{number: int(number), announced: protocolOfName(name)}
	}
	m.ports[mainPort] = port{number: m.port(), announced: m.registration.announced()}
	m.isPod = b.hasPods() && r.podAt(m.source, m.address, m.port()) != nil
	if reason, message := r.whyUnsafe(m.source, m.address, m.ports); reason != "" {
		r.report(reason, "the endpoint %s is removed: %s", e.name, message)
		return
	}
	b.members = append(b.members, m)
}

func (r resolver) isHealthy(health events.Health) bool {
	return health == events.Passing || health == events.Warning && isSet(r.settings.Health.RouteWarning)
}

// weigh decides which members are up, and their shares of traffic.
func (r resolver) weigh(b *backend) {
	live := filter(b.members, isLive)
	for _, m := range live {
		m.isUp = r.isHealthy(m.health)
		m.weight = m.registration.Weights.Passing
		if m.health == events.Warning {
			m.weight = m.registration.Weights.Warning
		}
	}
	allFail := !slices.ContainsFunc(b.members, func(m *member) bool { return m.isUp && m.weight > 0 })
	for _, m := range live {
		if allFail && isSet(r.settings.Health.KeepAllWhenAllFail) && m.health != events.Maintenance {
			m.isUp = true
			m.weight = m.registration.Weights.Passing
		}
		m.weight = min(m.weight, maxWeight)
	}
}
