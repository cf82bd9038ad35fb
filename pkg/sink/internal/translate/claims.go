package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Why a claim is refused.
const (
	ReasonNotDelegated   = "NotDelegated"
	ReasonAlreadyClaimed = "AlreadyClaimed"
	ReasonSinkHasPods    = "SinkSelectsPods"
	ReasonInvalidClaim   = "InvalidSpec"
)

// WithClaims gives a copy of the mapping with the claims that it admits in place of those that it had, and tells why it
// refuses each of the others. The controller, the sink and the plugin all judge by this.
func (m Mapping) WithClaims(claims []*sinks.ServiceClaim) (_ *Mapping, refused map[*sinks.ServiceClaim]lease.Condition) {
	m.claims, m.pods, refused = map[string]*sinks.ServiceClaim{}, podSelectors{m.Namespace: maps.Clone(m.rulePods)}, map[*sinks.ServiceClaim]lease.Condition{}
	for _, claim := range slices.SortedFunc(slices.Values(claims), CompareClaims) {
		if reason, err := m.admitClaim(claim); err != nil {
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
		version, _ := strconv.ParseUint(claim.ResourceVersion, 10, 64) // One from a file has none.
		return version + 1
	}
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(rank(a), rank(b)),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func (m *Mapping) admitClaim(claim *sinks.ServiceClaim) (reason string, err error) {
	service := claim.ServiceName()
	switch earlier := m.claims[service]; {
	case !m.Delegates(claim.Namespace, service):
		return ReasonNotDelegated, fmt.Errorf("IstioSink %s/%s doesn't delegate the service %q to the namespace %s: ask its owner to add it to spec.delegations",
			m.Namespace, m.Sink, service, claim.Namespace)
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

// Delegates reports whether a namespace may claim a service.
func (m *Mapping) Delegates(namespace, service string) bool {
	return m.spec.Delegates(namespace, service)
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

// underClaim overlays the sink's settings with a claim's. The sink's own "." goes on meaning the sink's namespace,
// so that a claim alone changes nobody's view of a host.
func (m *Mapping) underClaim(settings sinks.Settings, claim *sinks.ServiceClaim) sinks.Settings {
	if claim == nil {
		return settings
	}
	settings.ExportTo = slices.Clone(settings.ExportTo)
	for i, namespace := range settings.ExportTo {
		if fold(namespace) == "." {
			settings.ExportTo[i] = m.Namespace
		}
	}
	return overlay(settings, claim.Spec.Settings())
}
