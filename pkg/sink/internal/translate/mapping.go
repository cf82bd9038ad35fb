package translate

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Why a claim is refused.
const (
	ReasonNotDelegated   = "NotDelegated"
	ReasonAlreadyClaimed = "AlreadyClaimed"
	ReasonSinkHasPods    = "SinkSelectsPods"
	ReasonInvalidClaim   = "InvalidSpec"
)

// Mapping is an IstioSink's spec, checked and ready for use.
type Mapping struct {
	// Sink and Namespace name the IstioSink.
	Sink, Namespace string
	// Sources are the listed sources in their order, each as namespace/name.
	Sources []string
	// VirtualIPs is the range that hosts get their addresses from.
	VirtualIPs netip.Prefix
	// FixedIPs are the addresses that the spec gives to services, by address.
	FixedIPs map[netip.Addr]string
	// Owners are the owner references that the deletion policy puts on every object.
	Owners      []metav1.OwnerReference
	Delegations Delegations

	spec sinks.IstioSinkSpec
	// ipOfService has the last of FixedIPs that each service was given.
	ipOfService map[string]netip.Addr
	claims      map[string]*sinks.ServiceClaim
	// rulePods is the part of pods that the sink's own rules give, by service.
	pods     podSelectors
	rulePods map[string]map[string]string
}

// NewMapping checks what the CRD's rules can't.
func NewMapping(sink *sinks.IstioSink) (*Mapping, error) {
	m := &Mapping{
		Sink: sink.Name, Namespace: sink.Namespace, spec: sink.Spec.WithDefaults(), Owners: Owners(sink), Delegations: DelegationsOf(sink),
		FixedIPs: map[netip.Addr]string{}, ipOfService: map[string]netip.Addr{}, pods: podSelectors{},
	}
	virtualIPs, err := netip.ParsePrefix(strings.TrimSpace(m.spec.VirtualIPRange))
	if err != nil {
		return nil, fmt.Errorf("virtualIPRange: %w", err)
	}
	m.VirtualIPs = virtualIPs.Masked()
	for _, source := range m.spec.Sources {
		name := source.In(sink.Namespace).String()
		if slices.Contains(m.Sources, name) {
			return nil, fmt.Errorf("sources: %s is listed twice", name)
		}
		m.Sources = append(m.Sources, name)
	}
	if err := checkEntryMetadata(m.spec.EntryMetadata); err != nil {
		return nil, err
	}
	for _, rule := range m.spec.Services {
		if err := m.addRule(rule); err != nil {
			return nil, fmt.Errorf("services: %q: %w", rule.Name, err)
		}
	}
	m.rulePods = m.pods[m.Namespace]
	return m, nil
}

func (m *Mapping) addRule(rule sinks.ServiceRule) error {
	if err := checkEntryMetadata(rule.EntryMetadata); err != nil {
		return err
	}
	service := fold(rule.Name)
	if rule.VirtualIP != "" {
		address, err := netip.ParseAddr(strings.TrimSpace(rule.VirtualIP))
		if err != nil {
			return fmt.Errorf("virtualIP: %w", err)
		}
		if other, taken := m.FixedIPs[address]; taken && other != service {
			return fmt.Errorf("virtualIP: the service %q already has %s", other, address)
		}
		m.FixedIPs[address] = service
		m.ipOfService[service] = address
	}
	return m.pods.add(m.Namespace, service, selectorOf(rule.PodSelector))
}

// fixedIPOf gives the virtual IP that the spec gives to a service, if any.
func (m *Mapping) fixedIPOf(service string) netip.Addr { return m.ipOfService[service] }

// HasSameSpec reports whether two mappings come from one IstioSink with one spec, paused or not.
func (m *Mapping) HasSameSpec(other *Mapping) bool {
	ours := m.spec
	theirs := other.spec
	ours.Paused = theirs.Paused
	isSame := reflect.DeepEqual(ours, theirs) && reflect.DeepEqual(m.Owners, other.Owners) // An empty list differs from none.
	return isSame && m.Delegations.AllowAlike(other.Delegations)
}

// WithClaims gives a copy of the mapping with the claims that it admits in place of those that it had, and tells why it
// refuses each of the others. The controller, the sink and the plugin all judge by this.
func (m Mapping) WithClaims(claims []*sinks.ServiceClaim) (*Mapping, map[*sinks.ServiceClaim]lease.Condition) {
	m.claims = map[string]*sinks.ServiceClaim{}
	m.pods = podSelectors{m.Namespace: maps.Clone(m.rulePods)}
	refused := map[*sinks.ServiceClaim]lease.Condition{}
	for _, claim := range slices.SortedFunc(slices.Values(claims), CompareClaims) {
		reason, err := m.admitClaim(claim)
		if err != nil {
			refused[claim] = lease.NewCondition(reason, err)
		}
	}
	return &m, refused
}

// CompareClaims puts the earlier claim first. Creation times have whole seconds, so within one it goes by which is
// accepted already, and then by which was stored first.
func CompareClaims(a, b *sinks.ServiceClaim) int {
	rank := func(claim *sinks.ServiceClaim) uint64 {
		if claim.IsAccepted() {
			return 0
		}
		version, err := strconv.ParseUint(claim.ResourceVersion, 10, 64)
		if err != nil {
			return 1 // One from a file has none.
		}
		return version + 1
	}
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(rank(a), rank(b)),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func (m *Mapping) admitClaim(claim *sinks.ServiceClaim) (reason string, err error) {
	service := claim.ServiceName()
	isDelegated := m.Delegations.Allow(claim.Namespace, service)
	switch earlier := m.claims[service]; {
	case !isDelegated && m.Delegations.HaveMatch(claim.Namespace, service):
		return ReasonNotDelegated, fmt.Errorf("IstioSink %s/%s delegates services to the namespace %s by tags or Meta that no instance of %q has: ask its owner which",
			m.Namespace, m.Sink, claim.Namespace, service)
	case !isDelegated:
		return ReasonNotDelegated, fmt.Errorf("IstioSink %s/%s doesn't delegate the service %q to the namespace %s%s: ask its owner to add it to spec.delegations",
			m.Namespace, m.Sink, service, claim.Namespace, problem.Nearest(service, m.Delegations.namesFor(claim.Namespace)))
	case earlier != nil:
		return ReasonAlreadyClaimed, fmt.Errorf("the older ServiceClaim %s/%s already claims the service %q: this claim takes effect when that one is deleted", earlier.Namespace, earlier.Name, service)
	case m.rulePods[service] != nil:
		return ReasonSinkHasPods, fmt.Errorf("IstioSink %s/%s gives the service %q a podSelector of its own, and those pods would lose their traffic: ask its owner to remove it", m.Namespace, m.Sink, service)
	}
	if err := checkEntryMetadata(claim.Spec.EntryMetadata); err != nil {
		return ReasonInvalidClaim, err
	}
	if err := m.pods.add(claim.Namespace, service, selectorOf(claim.Spec.PodSelector)); err != nil {
		return ReasonInvalidClaim, err
	}
	m.claims[service] = claim
	return "", nil
}

// Claims gives those that are in force, by service. They must not be changed.
func (m *Mapping) Claims() map[string]*sinks.ServiceClaim { return m.claims }

// NamespaceUnder gives where a service's objects belong under a claim, which may be nil.
func (m *Mapping) NamespaceUnder(claim *sinks.ServiceClaim) string {
	if claim == nil {
		return m.Namespace
	}
	return claim.Namespace
}

// PodServices names the services that pods back too. They have a host whether or not Consul has them.
func (m *Mapping) PodServices() (services []string) {
	for _, selectors := range m.pods {
		services = slices.AppendSeq(services, maps.Keys(selectors))
	}
	return services
}

// Excludes reports whether the settings leave a service out, whatever its tags and Meta may be.
func (m *Mapping) Excludes(service string) bool {
	return isSet(m.settings(service, func(rule sinks.ServiceRule) bool { return !isSet(rule.Exclude) }).Exclude)
}

// Settings gives those that apply to a service of which nothing is known but its name.
func (m *Mapping) Settings(service string) sinks.Settings {
	platform := m.settings(service, func(sinks.ServiceRule) bool { return false })
	return withinLimits(platform, m.Namespace, m.claims[service], clusterview.NewReader(&clusterview.View{}), &problem.Log{})
}

// settings gives the defaults, overlaid with each rule that applies. It asks of each rule that has a match.
func (m *Mapping) settings(service string, matches func(sinks.ServiceRule) bool) sinks.Settings {
	settings := overlay(sinks.Settings{
		Exclude:         new(service == "consul"),
		Hosts:           sinks.Hosts{Suffix: "service.consul"},
		DefaultProtocol: "TCP",
		Location:        "MESH_INTERNAL",
		Endpoints:       "Auto",
		Health:          sinks.Health{RouteWarning: new(true)},
	}, m.spec.Settings)
	for _, rule := range m.spec.Services {
		if rule.Covers(service) && (rule.Match == nil || matches(rule)) {
			settings = overlay(settings, rule.Settings)
		}
	}
	return settings
}

// settingsByName gives only those of a service's claim, and of the rules with its exact name. Whoever wrote those knew
// the service, which the author of a default or a glob may not.
func (m *Mapping) settingsByName(service string, claim *sinks.ServiceClaim) (named sinks.Settings) {
	for _, rule := range m.spec.Services {
		if fold(rule.Name) == service {
			named = overlay(named, rule.Settings)
		}
	}
	return underClaim(named, m.Namespace, claim)
}

// EntryName gives the name of an instance's WorkloadEntry.
func (m *Mapping) EntryName(source, service, node, id string) string {
	return entryName(m.Sink, source, service, node, id)
}
