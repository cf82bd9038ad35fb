// Package translate turns one Consul service into Istio objects. It is pure.
package translate

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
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
	Owners []metav1.OwnerReference

	spec   sinks.IstioSinkSpec
	noRoom bool
	claims map[string]*sinks.ServiceClaim
	// rulePods is the part of pods that the sink's own rules give, by service.
	pods     podSelectors
	rulePods map[string]map[string]string
}

// NewMapping checks what the CRD's rules can't.
func NewMapping(sink *sinks.IstioSink) (*Mapping, error) {
	m := &Mapping{
		Sink: sink.Name, Namespace: sink.Namespace, spec: sink.Spec.WithDefaults(), Owners: Owners(sink),
		FixedIPs: map[netip.Addr]string{}, pods: podSelectors{},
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

// HasSameSpec reports whether two mappings come from one IstioSink with one spec, paused or not.
func (m *Mapping) HasSameSpec(other *Mapping) bool {
	ours, theirs := m.spec, other.spec
	ours.Paused = theirs.Paused
	return reflect.DeepEqual(ours, theirs) && reflect.DeepEqual(m.Owners, other.Owners) // An empty list differs from none.
}

// WithOutput gives a copy of the mapping for another output.
func (m Mapping) WithOutput(output sinks.Output) *Mapping {
	m.spec.Output = output
	return &m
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
	}
	return m.pods.add(m.Namespace, service, selectorOf(rule.PodSelector))
}

// fold and upper forgive the letter case and spaces that people type.
func fold[T ~string](text T) string  { return strings.ToLower(strings.TrimSpace(string(text))) }
func upper[T ~string](text T) string { return strings.ToUpper(strings.TrimSpace(string(text))) }
