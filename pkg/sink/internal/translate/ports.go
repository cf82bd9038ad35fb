package translate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

const (
	// maxCurrentPorts bounds the numbers of one of the instances' ports, since each endpoint names them all.
	maxCurrentPorts = 32
	// maxOldPorts is how many numbers a port keeps beside its first, of those that no instance has any more.
	maxOldPorts = 3
)

// portChooser gives one host its ports: its first, the fixed ports of its instances, and the last few that it had.
type portChooser struct {
	*subject
	request request
	reading *reading
	stored  storedHost
	// siblings are the ports of the service's other hosts. One that is new to this host takes its number from them.
	siblings hostPorts
	// parentPort is the number of the first port of the host that a tag's host is under.
	parentPort int
	// isPartial means that some source is yet to be heard, so that the members don't show all that the host is for.
	isPartial bool

	ports hostPorts
	// dropped is the old port that had to make room, if any.
	dropped int
}

// choose gives no ports while no number is known.
func (c *portChooser) choose() hostPorts {
	wanted := []sinks.NamedPort{c.request.port}
	if !c.addFirst(c.request.port) {
		return nil
	}
	c.addCurrent(c.request.port)
	for _, name := range c.furtherNames() {
		declared := declaredPort(c.settings, name)
		if c.addFirst(declared) {
			wanted = append(wanted, declared)
		}
	}
	for _, declared := range wanted[1:] {
		c.addCurrent(declared)
	}
	if c.parentPort != 0 {
		c.addFurther(c.request.port, c.parentPort)
	}
	for _, declared := range wanted {
		c.addOld(declared)
	}
	c.addExtra()
	c.keepStoredOrder()
	return c.ports
}

// furtherNames gives the named ports and Spring's gRPC port, where some instance has them. An instance that lacks one
// gets its traffic on the same number, as through Consul's DNS.
func (c *portChooser) furtherNames() []string {
	if c.request.scope.port != "" {
		return nil
	}
	names := sets.New[string]()
	for _, declared := range c.settings.Ports {
		names.Insert(portName(declared.Name))
	}
	candidates := c.reading.candidates
	seen := sets.New[string]()
	for _, p := range c.stored.ports[min(1, len(c.stored.ports)):] {
		if p.name == p.of && (c.isPartial || len(candidates) == 0 || len(numbersOf(candidates, p.name)) > 0) {
			seen.Insert(p.name)
		}
	}
	for _, m := range c.newcomers() {
		for name := range m.ports {
			if isNamedPort(name) || name == announcedPort {
				seen.Insert(name)
			}
		}
	}
	for name := range seen {
		if !c.request.hasPods || name == announcedPort { // Nothing tells which named ports the pods have.
			names.Insert(name)
		}
	}
	if len(names) > maxPortHosts {
		c.report(problem.PortLeftOut, "%s has only %d of the named ports", c.request.host, maxPortHosts)
	}
	return sets.List(names)[:min(len(names), maxPortHosts)]
}

// newcomers are the members whose ports are added. A stored endpoint may have some that were never its host's.
func (c *portChooser) newcomers() []*member {
	deciders := c.reading.deciders()
	if len(c.stored.ports) > 0 {
		return filter(deciders, isLive)
	}
	return deciders
}

// addFirst adds a port under its own name: with the user's number, else the one that was handed out, else the most
// common. It reports whether it could. A number that is taken is most often the main port again, under its name.
func (c *portChooser) addFirst(want sinks.NamedPort) bool {
	number := cmp.Or(int(want.Port), c.stored.ports.named(want.Name).number, c.siblings.named(want.Name).number,
		mostCommon(numbersOf(c.reading.deciders(), want.Name)))
	if number == 0 || c.ports.has(number) {
		return false
	}
	c.add(want, hostPort{name: want.Name, of: want.Name, number: number})
	return true
}

// addCurrent adds the fixed numbers of the members that are up, and keeps those that any member still has.
func (c *portChooser) addCurrent(want sinks.NamedPort) {
	registered := numbersOf(c.reading.candidates, want.Name)
	numbers := filter(numbersOf(c.newcomers(), want.Name), c.reading.isFixed.has)
	for _, p := range c.stored.ports {
		// The first port of stored machines is among their interfaces, though none of them names it.
		isInterface := c.isPartial && c.reading.hasInterfaces && p.target == 0
		if p.of == want.Name && (slices.Contains(registered, p.number) || isInterface) && (p.name != p.of || c.reading.isFixed.has(p.number)) {
			numbers = append(numbers, p.number)
		}
	}
	numbers = byFrequency(numbers)
	if len(numbers) > maxCurrentPorts {
		c.report(problem.PortLeftOut, "%s has only %d of the instances' ports, and lacks %d", c.request.host, maxCurrentPorts, numbers[maxCurrentPorts])
		numbers = numbers[:maxCurrentPorts]
	}
	for _, number := range slices.Sorted(slices.Values(numbers)) {
		c.addFurther(want, number)
	}
}

// addOld keeps the last few numbers that the instances have left, since callers change over one by one.
// A user who sets the number has chosen the one that lasts.
func (c *portChooser) addOld(want sinks.NamedPort) {
	old := filter(c.stored.ports, func(p hostPort) bool { return p.of == want.Name && p.name != p.of && !c.ports.has(p.number) })
	switch {
	case c.isPartial || len(c.reading.members) == 0:
	case want.Port != 0:
		old = nil
	case len(old) > maxOldPorts:
		c.dropped = old[len(old)-maxOldPorts-1].number
		old = old[len(old)-maxOldPorts:]
	}
	for _, p := range old {
		c.addFurther(want, p.number)
	}
}

func (c *portChooser) addFurther(want sinks.NamedPort, number int) {
	if c.ports.has(number) {
		return
	}
	p := hostPort{name: furtherPortName(want.Name, number), of: want.Name, number: number}
	if stored := c.stored.ports.numbered(number); stored.of == p.of && stored.name != p.of {
		p.name = stored.name
	} else if c.reading.hasInterfaces && p.of == mainPort {
		p.name = interfacePortName(number)
	}
	c.add(want, p)
}

// addExtra needs nothing of the endpoints: Istio sends a port that they don't name to the same number.
// Of a port that the sink has added by itself, an extra port sets only the protocol.
func (c *portChooser) addExtra() {
	if c.request.scope.port != "" {
		return
	}
	for _, extra := range c.settings.ExtraPorts {
		number := int(extra.Port)
		at := slices.IndexFunc(c.ports, func(p hostPort) bool { return p.number == number })
		switch {
		case at < 0:
			p := hostPort{name: extraPortName(number), number: number, protocol: upper(cmp.Or(extra.Protocol, c.settings.DefaultProtocol))}
			p.protocol = c.safe(p)
			c.ports = append(c.ports, p)
		case at > 0 && !isNamedPort(c.ports[at].name) && extra.Protocol != "":
			c.ports[at].protocol = upper(extra.Protocol)
			c.ports[at].protocol = c.safe(c.ports[at])
		}
	}
}

// keepStoredOrder spares the mesh a full push, and keeps the oldest port in front of the newer ones.
func (c *portChooser) keepStoredOrder() {
	place := func(p hostPort) int {
		if at := slices.IndexFunc(c.stored.ports, func(stored hostPort) bool { return stored.name == p.name }); at >= 0 {
			return at
		}
		return len(c.stored.ports)
	}
	slices.SortStableFunc(c.ports[1:], func(a, b hostPort) int { return cmp.Compare(place(a), place(b)) })
}

// add decides where a port leads, and what it speaks.
func (c *portChooser) add(want sinks.NamedPort, p hostPort) {
	stored := c.stored.ports.named(p.name)
	if p.of == mainPort {
		p.reaches = c.destination(want, p, stored)
		p.target = c.target(p, stored)
	} else if c.reading.hasInterfaces && c.reading.isFixed.has(p.number) && slices.Contains(numbersOf(c.reading.candidates, p.of), p.number) {
		p.reaches = p.number // Each of a machine's instances may have its own.
	}
	reached := filter(c.reading.candidates, func(m *member) bool {
		number := m.ports[p.of].number
		return number != 0 && (p.reaches == 0 || p.reaches == number)
	})
	p.protocol = upper(want.Protocol)
	if want.Protocol == "" || !c.sharesFirstPortsProtocol(p, stored) {
		p.protocol = c.protocol(p, stored, reached)
	}
	targets := numbersOf(filter(prefer(reached, isUp), isLive), p.of)
	p.protocol = c.safe(p, append(targets, numbersOf(filter(reached, isKept), p.name)...)...)
	c.ports = append(c.ports, p)
}

// destination gives the one number that a port for the main port leads to, or 0 where it leads to each replica's own.
func (c *portChooser) destination(want sinks.NamedPort, p, stored hostPort) int {
	isFirst := p.name == mainPort
	isSet := isFirst && want.Port != 0
	deciders := c.reading.deciders()
	registered := numbersOf(c.reading.candidates, mainPort)
	if !c.reading.hasInterfaces {
		// The callers of a port that the service has left, along with its protocol, can't use the new one.
		isAbandoned := !c.isPartial && c.reading.isFixed.has(p.number) &&
			conflict(spokenOn(stored), agreed(announcedOn(deciders, mainPort))) && !c.reading.isRegisteredWhereRouted(p.number)
		if !isSet && (isAbandoned || c.reading.isServedBeside(p.number)) {
			return p.number
		}
		return 0
	}
	if slices.Contains(registered, p.number) {
		return p.number
	}
	// No instance has this number, so it stands for one of the interfaces, if for any.
	before := c.reachedBefore(stored)
	switch {
	case before != 0 && (c.isPartial || slices.Contains(registered, before)):
		return before
	case isFirst && (isSet || !c.reading.isFixed.has(p.number) || before == 0):
		return cmp.Or(mostCommon(numbersOf(deciders, mainPort)), p.number)
	case !isFirst && p.number == c.parentPort:
		return c.ports[0].reaches
	}
	return p.number
}

// reachedBefore gives the number to which a stored port led on most of its host's endpoints, or 0 for a new port.
func (c *portChooser) reachedBefore(stored hostPort) int {
	var reached []int
	for _, e := range c.memory.endpoints {
		isTheHosts := e.scope == "" && c.request.scope.covers(e.datacenter, c.isSplitOff(e), e.hasTag)
		if c.stored.hasOwnEndpoints {
			isTheHosts = e.scope == c.request.scope.id()
		}
		if isTheHosts && e.ports[stored.name] != 0 && slices.Contains(c.stored.sources, e.source) {
			reached = append(reached, int(e.ports[stored.name]))
		}
	}
	return cmp.Or(mostCommon(reached), stored.target, stored.number)
}

// target gives the targetPort of a port for the main port, or 0 where that is its own number.
func (c *portChooser) target(p, stored hostPort) int {
	switch {
	case c.request.hasPods && p.name == mainPort:
		return int(c.settings.PodPort)
	case c.isPartial && stored.number == p.number:
		return stored.target // Stored endpoints rely on it.
	case c.request.hasPods && p.reaches == 0:
		return cmp.Or(c.ports[0].target, c.ports[0].number)
	case p.reaches == p.number:
		return 0
	}
	return p.reaches
}

// sharesFirstPortsProtocol reports whether a port stands for the same interface as the first of its kind, whose
// protocol the user may have set.
func (c *portChooser) sharesFirstPortsProtocol(p, stored hostPort) bool {
	if p.name == p.of {
		return true
	}
	if c.isPartial && stored.number != 0 {
		before := c.stored.ports.named(p.of).protocol
		return stored.protocol == before && c.ports.named(p.of).protocol != before
	}
	return p.of != mainPort || p.reaches == c.ports[0].reaches
}

// protocol gives what a port's instances show it to speak. It parses the port only on good evidence.
func (c *portChooser) protocol(p, stored hostPort, reached []*member) string {
	fallback := upper(c.settings.DefaultProtocol)
	if stored.number == 0 && c.isPartial && p.reaches == 0 {
		stored = c.stored.ports.named(p.of)
	}
	haveSettingsChanged := c.stored.protocolSettings != protocolSettings(c.settings, c.request)
	isShown := len(reached) > 0 && (!c.isPartial || haveSettingsChanged && p.of == mainPort && c.labelsShowProtocol(reached))
	if stored.number != 0 && !isShown {
		return stored.protocol
	}
	deciders := prefer(reached, isUp)
	if !c.reading.portIsSet { // Its callers mean the instances that are on it.
		deciders = prefer(deciders, func(m *member) bool { return m.ports[p.of].number == p.number })
	}
	announced := agreed(announcedOn(deciders, p.of))
	if announced != "" && announced != plaintext {
		return announced
	}
	hasGRPCCheck := slices.ContainsFunc(deciders, func(m *member) bool { return slices.Contains(m.registration.CheckTypes, "grpc") })
	mayBeHTTP := !hasGRPCCheck && !tlsPorts.Has(p.number) && !tlsPorts.HasAny(numbersOf(deciders, p.of)...)
	switch {
	case fallback == "HTTP" && !mayBeHTTP && upper(c.named.DefaultProtocol) != fallback:
		return undeclared
	case announced == "" || isHTTP(fallback):
		return fallback
	// HTTP has routes for callers without DNS capture too, so a host keeps it while nothing speaks against it.
	case stored.protocol == "HTTP" && mayBeHTTP && !haveSettingsChanged && agreed(announcedOn(reached, p.of)) == plaintext:
		return stored.protocol
	}
	return undeclared
}

// labelsShowProtocol reports whether stored endpoints have kept all that their instances announced.
func (c *portChooser) labelsShowProtocol(members []*member) bool {
	for _, key := range []string{"protocol", "secure"} {
		if !allows(c.settings.Labels.Meta, key) || !allows(c.settings.Labels.Tags, key) {
			return false
		}
	}
	return every(filter(members, isKept), func(m *member) bool {
		for name, port := range m.ports {
			if isNamedPort(name) && port.number == m.port() && m.announced() == "" {
				return false // It may have taken its protocol from a scheme that isn't stored.
			}
		}
		return len(m.labels) < maxConsulLabels
	})
}

// safe gives a port's protocol, or TCP where parsing it would break calls. A sidecar makes no HTTP listener on its own
// ports. And it would wait for ever for the client of a server that speaks first: with HTTP, on every address.
func (c *portChooser) safe(p hostPort, reached ...int) string {
	speaksFirst := serverFirstPorts.Has(p.number) || serverFirstPorts.HasAny(reached...)
	if waitsForClient(p.protocol) && (isSidecarPort(p.number) || speaksFirst && !c.isAskedForByName(p)) {
		return opaque
	}
	return p.protocol
}

// isAskedForByName reports whether a setting for this very service gives this very port its protocol.
func (c *portChooser) isAskedForByName(p hostPort) bool {
	asked := sets.New(upper(c.named.DefaultProtocol), upper(declaredPort(c.named, p.of).Protocol))
	if p.of == mainPort {
		asked.Insert(upper(c.named.Protocol))
	}
	for _, role := range c.named.SplitByTag {
		if p.of == mainPort && fold(role.Tag) == c.request.scope.tag {
			asked.Insert(upper(role.Protocol))
		}
	}
	for _, extra := range c.named.ExtraPorts {
		if int(extra.Port) == p.number {
			asked.Insert(upper(extra.Protocol))
		}
	}
	return p.protocol != undeclared && asked.Has(p.protocol)
}

func announcedOn(members []*member, name string) []string {
	announced := make([]string, len(members))
	for i, m := range members {
		announced[i] = m.ports[name].announced
	}
	return announced
}

// protocolSettings is stored on a host. It lets a restarted sink tell that these have changed.
func protocolSettings(settings sinks.Settings, r request) string {
	fallback := upper(settings.DefaultProtocol)
	switch {
	case r.port.Name != mainPort:
	case r.port.Protocol != "":
		return "protocol"
	case fallback != opaque:
		return "defaultProtocol=" + fallback
	}
	return ""
}
