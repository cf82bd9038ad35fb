// Package translate turns one Consul service into Istio objects. It is pure.
package translate

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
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
	// PodSelectors are the pod labels of the services that pods back too, by service.
	PodSelectors map[string]map[string]string
	// Owners are the owner references that the deletion policy puts on every object.
	Owners []metav1.OwnerReference

	spec   sinks.IstioSinkSpec
	noRoom bool
}

// NewMapping checks what the CRD's rules can't.
func NewMapping(sink *sinks.IstioSink) (*Mapping, error) {
	m := &Mapping{
		Sink: sink.Name, Namespace: sink.Namespace, spec: sink.Spec.WithDefaults(), Owners: Owners(sink),
		FixedIPs: map[netip.Addr]string{}, PodSelectors: map[string]map[string]string{},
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
	return m, nil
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
			return fmt.Errorf("virtualIP: %q has %s too", other, address)
		}
		m.FixedIPs[address] = service
	}
	if len(rule.PodSelector) == 0 {
		return nil
	}
	selector := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(rule.PodSelector)) {
		if !isLabelKey(key) || isOwnLabel(key) {
			return fmt.Errorf("podSelector: %q can't be a label's key", key)
		}
		selector[key] = string(rule.PodSelector[key])
	}
	for _, other := range slices.Sorted(maps.Keys(m.PodSelectors)) {
		if theirs := m.PodSelectors[other]; other != service && (selects(selector, theirs) || selects(theirs, selector)) {
			return fmt.Errorf("podSelector: it overlaps with that of %q, so their instances would mix", other)
		}
	}
	m.PodSelectors[service] = selector
	return nil
}

// Excludes reports whether the settings leave a service out.
func (m *Mapping) Excludes(service string) bool { return isSet(m.settings(service).Exclude) }

// Settings gives those that apply to a service.
func (m *Mapping) Settings(service string) sinks.Settings { return m.settings(service) }

// settings gives the defaults, overlaid with each rule that matches.
func (m *Mapping) settings(service string) sinks.Settings {
	settings := overlay(sinks.Settings{
		Exclude:         new(service == "consul"),
		Hosts:           sinks.Hosts{Suffix: "service.consul"},
		DefaultProtocol: "TCP",
		Location:        "MESH_INTERNAL",
		Health:          sinks.Health{RouteWarning: new(true)},
	}, m.spec.Settings)
	for _, rule := range m.spec.Services {
		if rule.Name.Matches(service) {
			settings = overlay(settings, rule.Settings)
		}
	}
	return settings
}

func overlay(under, over sinks.Settings) sinks.Settings {
	return sinks.Settings{
		Exclude:           cmp.Or(over.Exclude, under.Exclude),
		IncludeConnect:    cmp.Or(over.IncludeConnect, under.IncludeConnect),
		IncludeKubernetes: cmp.Or(over.IncludeKubernetes, under.IncludeKubernetes),
		Hosts: sinks.Hosts{
			Suffix:           cmp.Or(over.Hosts.Suffix, under.Hosts.Suffix),
			Aliases:          listOr(over.Hosts.Aliases, under.Hosts.Aliases),
			Tags:             listOr(over.Hosts.Tags, under.Hosts.Tags),
			Datacenters:      cmp.Or(over.Hosts.Datacenters, under.Hosts.Datacenters),
			MergeDatacenters: cmp.Or(over.Hosts.MergeDatacenters, under.Hosts.MergeDatacenters),
		},
		Port:            cmp.Or(over.Port, under.Port),
		Protocol:        cmp.Or(over.Protocol, under.Protocol),
		DefaultProtocol: cmp.Or(over.DefaultProtocol, under.DefaultProtocol),
		Ports:           listOr(over.Ports, under.Ports),
		ExtraPorts:      listOr(over.ExtraPorts, under.ExtraPorts),
		SplitByTag:      listOr(over.SplitByTag, under.SplitByTag),
		Address:         cmp.Or(over.Address, under.Address),
		Location:        cmp.Or(over.Location, under.Location),
		Resolution:      cmp.Or(over.Resolution, under.Resolution),
		Endpoints:       cmp.Or(over.Endpoints, under.Endpoints),
		ExportTo:        listOr(over.ExportTo, under.ExportTo),
		SubjectAltNames: listOr(over.SubjectAltNames, under.SubjectAltNames),
		ServiceAccount:  cmp.Or(over.ServiceAccount, under.ServiceAccount),
		Network:         cmp.Or(over.Network, under.Network),
		VirtualIP:       cmp.Or(over.VirtualIP, under.VirtualIP),
		Health: sinks.Health{
			RouteWarning:       cmp.Or(over.Health.RouteWarning, under.Health.RouteWarning),
			KeepAllWhenAllFail: cmp.Or(over.Health.KeepAllWhenAllFail, under.Health.KeepAllWhenAllFail),
		},
		Labels: sinks.Labels{
			Tags: listOr(over.Labels.Tags, under.Labels.Tags),
			Meta: listOr(over.Labels.Meta, under.Labels.Meta),
		},
		EntryMetadata: sinks.EntryMetadata{
			Labels:      merged(over.EntryMetadata.Labels, under.EntryMetadata.Labels),
			Annotations: merged(over.EntryMetadata.Annotations, under.EntryMetadata.Annotations),
		},
		PodPort: cmp.Or(over.PodPort, under.PodPort),
	}
}

// merged overlays two maps key by key.
func merged[V ~string](over, under map[string]V) map[string]V {
	if len(over) == 0 {
		return under
	}
	all := make(map[string]V, len(over)+len(under))
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// listOr takes an empty list for a choice, and only a missing one for none.
func listOr[S ~[]E, E comparable](over, under S) S {
	if over != nil {
		return over
	}
	return under
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// fold and upper forgive the letter case and spaces that people type.
func fold[T ~string](text T) string  { return strings.ToLower(strings.TrimSpace(string(text))) }
func upper[T ~string](text T) string { return strings.ToUpper(strings.TrimSpace(string(text))) }
