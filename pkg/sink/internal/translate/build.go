package translate

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// plan is a service's hosts and endpoints, before they have the form of objects.
type plan struct {
	hosts     []*plannedHost
	endpoints []*endpoint
	outcomes  []*outcome
	leftToDNS []string
	// frozenHosts and frozenEndpoints are carried over as they are.
	frozenHosts     []storedHost
	frozenEndpoints []*storedEndpoint
}

type plannedHost struct {
	request
	stored   storedHost
	sources  []string
	fixedIP  netip.Addr
	exportTo []string
	ports    hostPorts
	// droppedPort is the last old port that it has let go, while that is worth telling.
	droppedPort     int
	reading         *reading
	selector        map[string]string
	hasOwnEndpoints bool
	isBesideUDP     bool
	endpoints       []*endpoint
}

// builder makes a plan. A backend has one set of endpoints, of which each host selects its share. A host for which those
// would be wrong, as a tag's is where a machine's ports have different tags, gets endpoints of its own, and keeps to that.
type builder struct {
	*subject
	plan
	fixedPorts map[*backend]fixedPorts
	// mainReadings say how the members behind each main host serve it.
	mainReadings map[*backend]*reading
	shared       map[*backend][]*endpoint
	// own holds the endpoints of the hosts that have their own, by their value of labelBackend.
	own map[string][]*endpoint
	// withUDP are the backends whose Consul names are left to DNS.
	withUDP sets.Set[*backend]
}

func build(s *subject, backends []*backend) plan {
	p := &builder{
		subject: s, fixedPorts: map[*backend]fixedPorts{}, mainReadings: map[*backend]*reading{},
		shared: map[*backend][]*endpoint{}, own: map[string][]*endpoint{}, withUDP: sets.New[*backend](),
	}
	var carried []*backend
	for _, b := range backends {
		p.outcomes = append(p.outcomes, b.outcomes...)
		if isSet(s.settings.Exclude) || len(b.views) == 0 && !b.hasPods() && len(b.members) == 0 {
			continue
		}
		if why := whyUDP(b); why != "" {
			p.withUDP.Insert(b)
			p.leave(b.mainHost(), problem.UDP, why)
		}
		p.addEndpoints(b)
		if len(b.views) > 0 || b.hasPods() {
			carried = append(carried, b)
		}
	}
	p.addHosts(carried, backends)
	for _, b := range carried {
		p.dropUnusedEndpoints(b)
		p.dropPodEndpoints(b)
	}
	if !isSet(s.settings.Exclude) {
		p.keepFrozen(backends)
	}
	return p.plan
}

func (p *builder) read(b *backend, r request, members []*member) *reading {
	first := b.storedHost(r.host).ports.named(mainPort)
	result := read(members, p.fixedPorts[b], r.port.Port != 0, p.wantsIPv6(), first)
	return &result
}

// addEndpoints makes the backend's own: those of its main host, and one for each replica that is split off.
func (p *builder) addEndpoints(b *backend) {
	p.fixedPorts[b] = findFixedPorts(b.members, b.storedHost(b.mainHost()))
	main := p.read(b, b.mainRequest(), scope{}.membersOf(b, false))
	p.mainReadings[b] = main
	split := &reading{setAside: map[*member]refusal{}}
	split.members = filter(b.members, func(m *member) bool { return m.isSplit && (isLive(m) || m.kept.scope == "") })
	split.candidates = split.members
	split.routed = split.serving()
	for _, r := range []*reading{main, split} {
		given := map[string]string{labelBackend: b.id}
		if r == main {
			maps.Copy(given, b.mainSelector())
		}
		p.shared[b] = append(p.shared[b], p.makeEndpoints(r, given)...)
		for m, why := range r.setAside {
			if m.outcome.endpoint == nil && why.message > m.outcome.message { // Of an instance's several, always the same.
				m.outcome.reason = why.reason
				m.outcome.message = why.message
			}
		}
	}
	for _, m := range main.failingPorts() {
		p.report(problem.RoleFailing, "%s has no healthy instance on the port %d, but still gets that port's traffic, because no machine is wholly healthy", m.address, m.port())
	}
}

func (p *builder) makeEndpoints(r *reading, given map[string]string) []*endpoint {
	endpoints := endpointsOf(r)
	for _, e := range endpoints {
		e.scope = given[labelScope]
		if e.first.isPod {
			e.label(p.subject, kmap.ExcludeKeyList(given, slices.Collect(maps.Keys(p.podSelector))))
		} else {
			e.label(p.subject, given)
		}
		for _, m := range filter(e.members, isLive) {
			if m.outcome.endpoint == nil {
				m.outcome.endpoint = e
			}
		}
	}
	p.endpoints = append(p.endpoints, endpoints...)
	return endpoints
}

// addHosts takes the main hosts first, so that no other displaces one.
func (p *builder) addHosts(carried, all []*backend) {
	kinds := []func(*backend) []request{
		func(b *backend) []request { return []request{b.mainRequest()} },
		func(b *backend) []request { return b.datacenterRequests(all) },
		func(b *backend) []request { return b.tagRequests(all) },
		(*backend).portRequests,
	}
	for _, requestsOf := range kinds {
		for _, b := range carried {
			for _, r := range requestsOf(b) {
				p.addHost(b, r)
			}
		}
	}
	p.addAliases(carried)
}

// addAliases leaves an alias with the backend that had it. Two sources in one datacenter ask for the same ones.
func (p *builder) addAliases(backends []*backend) {
	takeovers := map[*backend][]request{}
	for _, b := range backends {
		for _, r := range b.aliasRequests() {
			holders := p.memory.host(r.host).sources
			switch {
			case len(holders) == 0 || r.hasPods || slices.ContainsFunc(holders, b.hasSource):
				p.addHost(b, r)
			case !p.frozen.HasAny(holders...):
				takeovers[b] = append(takeovers[b], r)
			}
		}
	}
	for _, b := range backends {
		for _, r := range takeovers[b] {
			p.addHost(b, r)
		}
	}
}

func (p *builder) host(name string) *plannedHost {
	for _, h := range p.hosts {
		if h.host == name {
			return h
		}
	}
	return nil
}

func (p *builder) addHost(b *backend, r request) {
	if p.host(r.host) != nil {
		return
	}
	if p.withUDP.Has(b) && !r.isOnlyInMesh {
		if r.host != b.mainHost() {
			p.leftToDNS = append(p.leftToDNS, r.host)
		}
		return
	}
	h := &plannedHost{request: r, stored: b.storedHost(r.host), exportTo: exportTo(p.subject), isBesideUDP: p.withUDP.Has(b)}
	h.hasOwnEndpoints = h.stored.hasOwnEndpoints && r.scope.mayHaveOwnEndpoints()
	h.reading = p.mainReadings[b]
	if r.scope != (scope{}) {
		h.reading = p.read(b, r, r.scope.membersOf(b, h.hasOwnEndpoints))
	}
	if b.isPlain && r.host == b.mainHost() {
		h.fixedIP = p.mapping.fixedIPOf(p.name)
	}
	isPartial := p.restored.HasAny(h.stored.sources...) || slices.ContainsFunc(h.reading.members, isKept)
	if !isPartial && p.leaveIfUnserved(b, h) {
		return
	}
	if len(h.reading.members) == 0 && !r.hasPods && h.stored.name != r.host {
		return
	}
	p.choosePorts(b, h, isPartial)
	if len(h.ports) == 0 {
		if r.hasPods {
			p.report(problem.MissingPort, "%s has no port, because no Consul instance provides one: set port if the service has only pods", r.host)
		}
		return
	}
	if !isHost(r.host) {
		p.report(problem.InvalidHost, "%.260q isn't a valid hostname, so it is skipped", r.host)
		return
	}
	if why := whyUnreachable(p.subject, h); why != "" {
		p.leave(r.host, problem.LeftToDNS, why)
		return
	}
	if service := serviceCalled(p.subject, h); service != "" {
		p.report(problem.HostClaimed, "the host %s is skipped, because it is a name of the Service %s", r.host, service)
		return
	}
	reportRivals(p.subject, h)
	h.sources = filter(h.stored.sources, p.frozen.Has)
	for _, view := range b.views {
		h.sources = append(h.sources, view.Source)
	}
	slices.Sort(h.sources)
	p.chooseEndpoints(b, h)
	p.hosts = append(p.hosts, h)
}

func (p *builder) choosePorts(b *backend, h *plannedHost, isPartial bool) {
	chooser := portChooser{subject: p.subject, request: h.request, reading: h.reading, stored: h.stored, isPartial: isPartial}
	if h.scope.tag == "" {
		chooser.siblings = p.siblingPorts(b)
	}
	if parent := p.host(h.parent); parent != nil {
		chooser.parentPort = parent.ports[0].number
	}
	h.ports = chooser.choose()
	// The problem stays, since one event would be gone before a status shows it. It ends when the port is back or set.
	dropped := cmp.Or(chooser.dropped, h.stored.droppedPort)
	if dropped != 0 && !h.ports.has(dropped) && h.port.Port == 0 {
		h.droppedPort = dropped
		p.report(problem.PortDropped, "%s no longer has the old port %d: a host keeps its first port, those of its instances, and the last %d that they have left: move the old port's callers to a current one", h.host, dropped, maxOldPorts)
	}
}

// siblingPorts gives the main host's ports once it is planned, and those that the hosts of named ports had.
func (p *builder) siblingPorts(b *backend) (ports hostPorts) {
	if main := p.host(b.mainHost()); main != nil {
		ports = append(ports, main.ports...)
	}
	for _, name := range p.memory.under(portInfix + b.mainHost()) {
		ports = append(ports, p.memory.host(name+portInfix+b.mainHost()).ports...)
	}
	return ports
}

func (p *builder) chooseEndpoints(b *backend, h *plannedHost) {
	h.selector = h.scope.selector(b)
	h.endpoints = filter(p.shared[b], func(e *endpoint) bool { return Selects(h.selector, e.labels) })
	if h.scope.mayHaveOwnEndpoints() && !h.hasOwnEndpoints {
		h.hasOwnEndpoints = !routeAlike(h.endpoints, endpointsOf(h.reading), h.ports)
	}
	if h.hasOwnEndpoints {
		id := backendID(p.mapping.Sink, p.name, b.id, h.scope.id())
		if _, isMade := p.own[id]; !isMade {
			p.own[id] = p.makeEndpoints(h.reading, map[string]string{labelBackend: id, labelScope: h.scope.id()})
		}
		h.selector = map[string]string{labelBackend: id}
		h.endpoints = p.own[id]
	}
	for _, e := range h.endpoints {
		e.serve(h.ports)
	}
}

// leaveIfUnserved gives a name up while Consul's DNS answers it only with instances that are skipped.
func (p *builder) leaveIfUnserved(b *backend, h *plannedHost) (isLeft bool) {
	if len(h.reading.routed) > 0 || h.hasPods {
		return false
	}
	skipped := h.scope.skippedOf(b)
	hasOversized := slices.ContainsFunc(b.views, func(view *catalog.View) bool { return view.Oversized > 0 })
	if len(skipped) == 0 && (!hasOversized || h.scope.port != "") {
		return false
	}
	p.leftToDNS = append(p.leftToDNS, h.host)
	// A fault in a registration is a problem already, and nobody dials a Connect proxy by its name.
	if len(skipped) > 0 && h.host == b.mainHost() && (len(h.reading.members) > 0 || skipped[0].reason == reasonKubernetes) {
		p.report(problem.LeftToDNS, "%s is left to Consul's DNS, because no healthy instance can be routed. The %s is skipped: %s", h.host, skipped[0].registration, skipped[0].message)
	}
	return true
}

func (p *builder) leave(host, reason, why string) {
	p.leftToDNS = append(p.leftToDNS, host)
	p.report(reason, "%s is left to Consul's DNS, because %s", host, why)
}

// dropUnusedEndpoints takes away the endpoints of a backend whose names are all left to DNS.
func (p *builder) dropUnusedEndpoints(b *backend) {
	hasHost := slices.ContainsFunc(p.hosts, func(h *plannedHost) bool { return slices.ContainsFunc(h.sources, b.hasSource) })
	if hasHost || !slices.Contains(p.leftToDNS, b.mainHost()) {
		return
	}
	unused := sets.New(p.shared[b]...)
	p.endpoints = slices.DeleteFunc(p.endpoints, unused.Has)
	for _, o := range b.outcomes {
		if unused.Has(o.endpoint) {
			o.endpoint = nil
			o.reason = problem.LeftToDNS
			o.message = "the service is left to Consul's DNS"
		}
	}
}

// dropPodEndpoints takes away the endpoints of the pods that have registered themselves, unless a host needs them that
// selects no pods, such as a tag's.
func (p *builder) dropPodEndpoints(b *backend) {
	if len(p.pods) == 0 {
		return
	}
	used := sets.New[*endpoint]()
	for _, h := range p.hosts {
		used.Insert(h.endpoints...)
	}
	p.endpoints = slices.DeleteFunc(p.endpoints, func(e *endpoint) bool { return e.first.isPod && !used.Has(e) })
	for _, m := range filter(b.members, isLive) {
		if m.isPod && !used.Has(m.outcome.endpoint) {
			m.outcome.endpoint = nil
			m.outcome.reason = reasonPod
			m.outcome.message = "it is one of the pods of podSelector, and gets traffic as a pod while that is Ready"
		}
	}
}

// keepFrozen carries over what no backend has, so that a restart removes nothing.
func (p *builder) keepFrozen(backends []*backend) {
	p.frozenEndpoints = filter(p.memory.endpoints, func(e *storedEndpoint) bool {
		return p.frozen.Has(e.source) && !slices.ContainsFunc(backends, func(b *backend) bool { return b.id == e.backend })
	})
	p.frozenHosts = filter(p.memory.hosts, func(h storedHost) bool {
		return p.frozen.HasAny(h.sources...) && p.host(h.name) == nil && !slices.Contains(p.leftToDNS, h.name)
	})
}
