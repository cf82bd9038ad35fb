package translate

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

const (
	// portInfix stands between a named port and the main host, in that port's own host.
	portInfix    = ".port."
	maxPortHosts = 2 * maxNamedPorts
)

// Host is one host's ServiceEntry.
type Host struct {
	// Entry has addresses only under resolution NONE, or where it is carried over.
	Entry *istio.ServiceEntry
	// FixedIP is the virtual IP that the user chose, if any.
	FixedIP netip.Addr
}

// Routes reports whether the host selects or lists an entry.
func (h Host) Routes(entry *istio.WorkloadEntry) bool {
	if selector := h.Entry.Spec.WorkloadSelector; selector != nil {
		return selects(selector.Labels, entry.Spec.Labels)
	}
	return slices.Contains(h.Entry.Spec.Addresses, entry.Spec.Address) || slices.ContainsFunc(h.Entry.Spec.Endpoints, func(endpoint *networking.WorkloadEntry) bool {
		return endpoint.GetLabels()[labelEntry] == entry.Name
	})
}

// SelectsPods reports whether pods may be behind the host, which the sink doesn't see.
func (h Host) SelectsPods() bool {
	selector := h.Entry.Spec.WorkloadSelector
	return selector != nil && selector.Labels[labelBackend] == ""
}

// Name is the host's name.
func (h Host) Name() string { return h.Entry.Spec.Hosts[0] }

// claim asks for a host. It gets one once a port is known for it, and keeps it while it goes on asking.
type claim struct {
	host     string
	selector map[string]string
	port     sinks.NamedPort
	// siblings are the same ports on the service's other hosts. One that is new to this host takes its number from them.
	siblings []*networking.ServicePort
	// parent holds the ports of the host that a tag's host is under.
	parent []*networking.ServicePort
	// onePort keeps the instances' other ports off the host.
	onePort bool
	// split means that its instances are those of a tag of splitByTag.
	split bool
	// pods means that the selector is the user's, and can't be narrowed.
	pods    bool
	fixedIP netip.Addr
}

func (t *translation) addHosts(backends []*backend) {
	backends = slices.DeleteFunc(slices.Clone(backends), func(b *backend) bool { return len(b.views) == 0 && !t.hasPods(b) })
	// Main hosts go first, so that an alias never displaces one.
	for _, claims := range []func(*backend) []claim{t.mainClaims, t.datacenterClaims, t.tagClaims, t.portClaims} {
		for _, b := range backends {
			for _, c := range claims(b) {
				t.addHost(b, c)
			}
		}
	}
	t.addAliases(backends)
}

// addAliases leaves an alias with the backend that had it. Two sources in one datacenter ask for the same ones.
func (t *translation) addAliases(backends []*backend) {
	type request struct {
		backend *backend
		claim   claim
	}
	var takeovers []request
	for _, b := range backends {
		for _, c := range t.aliasClaims(b) {
			var holders []string
			if previous := t.previous.Host(c.host); previous != nil {
				holders = Sources(previous.Entry)
			}
			switch {
			case len(holders) == 0 || c.pods || slices.ContainsFunc(b.views, func(v *catalog.View) bool { return slices.Contains(holders, v.Source) }):
				t.addHost(b, c)
			case !t.isFrozen(holders):
				takeovers = append(takeovers, request{b, c})
			}
		}
	}
	for _, r := range takeovers {
		t.addHost(r.backend, r.claim)
	}
}

func (t *translation) addHost(b *backend, c claim) {
	if t.result.Host(c.host) != nil {
		return
	}
	entry := t.serviceEntry(b, c)
	switch {
	case entry == nil && c.pods:
		t.log.Add(problem.MissingPort, c.host+" has no port, because no Consul instance provides one: set port if the service has only pods")
	case entry == nil:
	case !isHost(c.host):
		t.log.Add(problem.InvalidHost, fmt.Sprintf("%.260q isn't a valid hostname, so it is skipped", c.host))
	default:
		t.result.Hosts = append(t.result.Hosts, Host{Entry: entry, FixedIP: c.fixedIP})
	}
}

// hostName gives the service's part of its hosts.
func (t *translation) hostName(b *backend) string {
	name := cmp.Or(t.query, t.service)
	cause := "the service's name isn't valid in a hostname"
	if isHost(name + "." + b.domain) {
		if cause = t.whyShadowed(b); cause == "" {
			return name
		}
	}
	if name = objectName(name, name); len(b.members) > 0 {
		t.log.Add(problem.NameRewritten, fmt.Sprintf("%s, so the host is %s.%s", cause, name, b.domain))
	}
	return name
}

func (t *translation) mainSelector(b *backend) map[string]string {
	switch {
	case t.hasPods(b):
		return maps.Clone(t.podSelector)
	case len(t.settings.SplitByTag) > 0:
		return map[string]string{labelBackend: b.id, labelUnsplit: present}
	}
	return map[string]string{labelBackend: b.id}
}

func (t *translation) mainClaim(b *backend) claim {
	host := b.mainHost()
	return claim{
		host:     host,
		siblings: t.siblingPorts(host),
		selector: t.mainSelector(b),
		port:     sinks.NamedPort{Name: mainPort, Port: t.settings.Port, Protocol: t.settings.Protocol},
		pods:     t.hasPods(b),
	}
}

// siblingPorts gives a main host's ports once it is built, and those that its port hosts had.
func (t *translation) siblingPorts(mainHost string) []*networking.ServicePort {
	var ports []*networking.ServicePort
	if main := t.result.Host(mainHost); main != nil {
		ports = append(ports, main.Entry.Spec.Ports...)
	}
	for _, host := range t.previous.Hosts {
		if strings.HasSuffix(host.Name(), portInfix+mainHost) {
			ports = append(ports, host.Entry.Spec.Ports...)
		}
	}
	return ports
}

func (t *translation) mainClaims(b *backend) []claim {
	main := t.mainClaim(b)
	if b.plain {
		main.fixedIP, _ = netip.ParseAddr(strings.TrimSpace(t.settings.VirtualIP)) // NewMapping checked it.
	}
	return []claim{main}
}

// datacenterClaims asks for the hosts that name a datacenter, where the backend's own don't.
// A further source in the same datacenter has those already, and keeps them while it is yet to be heard.
func (t *translation) datacenterClaims(b *backend) (claims []claim) {
	if !b.plain || !isSet(t.settings.Hosts.Datacenters) {
		return nil
	}
	for _, view := range b.views {
		domain := t.domainOf(view)
		host := b.name + "." + domain
		previous := t.previous.Host(host)
		awaited := previous != nil && t.isFrozen(Sources(previous.Entry)) && !slices.Contains(Sources(previous.Entry), view.Source)
		if !awaited && !slices.Contains(t.domains, domain) {
			claims = append(claims, t.claimWithin(b, view, host))
		}
	}
	return claims
}

// claimWithin asks for a host like the main one, with only one datacenter's instances.
func (t *translation) claimWithin(b *backend, view *catalog.View, host string) claim {
	c := t.mainClaim(b)
	c.host, c.pods = host, false
	c.selector[labelBackend], c.selector[labelDatacenter] = b.id, labelValue(clusterOf(view.Origin))
	return c
}

// portClaims asks for a host for each named port.
func (t *translation) portClaims(b *backend) (claims []claim) {
	main := t.mainClaim(b)
	for _, name := range t.portNames(b, main.host) {
		claims = append(claims, claim{
			host: name + portInfix + main.host, selector: map[string]string{labelBackend: b.id, labelPortPrefix + name: present},
			port: t.declaredPort(name), siblings: main.siblings, onePort: true,
		})
	}
	return claims
}

// portNames gives the named ports that have a host of their own. Such a host outlives its instances.
func (t *translation) portNames(b *backend, mainHost string) []string {
	// Those that have a host come first, so that a flood of new names can't push them out.
	var names []string
	for _, host := range t.previous.Hosts {
		if name, ok := strings.CutSuffix(host.Name(), portInfix+mainHost); ok && isDNSLabel(name) {
			names = append(names, name)
		}
	}
	for _, name := range namesOfPorts(b.members) {
		if t.previous.Host(name+portInfix+mainHost) == nil {
			names = append(names, name)
		}
	}
	if len(names) > maxPortHosts {
		t.log.Add(problem.PortLeftOut, fmt.Sprintf("only %d named ports get a host of their own", maxPortHosts))
		return names[:maxPortHosts]
	}
	return names
}

func (t *translation) aliasClaims(b *backend) []claim {
	var claims []claim
	for _, alias := range t.settings.Hosts.Aliases {
		alias = strings.Trim(fold(alias), ".")
		name := b.name
		if strings.HasSuffix(alias, "{name}") && strings.Contains(name, ".") {
			// Or whoever registers a service called example.com would get its traffic.
			if len(b.members) > 0 {
				t.log.Add(problem.InvalidHost, fmt.Sprintf("the alias %q is skipped, because the service's name has a dot and could take over another domain", alias))
			}
			continue
		}
		alias = strings.ReplaceAll(alias, "{name}", name)
		if !strings.Contains(alias, "{dc}") {
			if c := t.mainClaim(b); b.plain {
				c.host = alias
				claims = append(claims, c)
			}
			continue
		}
		for _, view := range b.views {
			claims = append(claims, t.claimWithin(b, view, strings.ReplaceAll(alias, "{dc}", dnsLabel(clusterOf(view.Origin)))))
		}
	}
	return claims
}
