package translate

import (
	"cmp"
	"maps"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Excludes reports whether the settings leave a service out, whatever its tags and Meta may be.
func (m *Mapping) Excludes(service string) bool {
	return isSet(m.settings(service, func(rule sinks.ServiceRule) bool { return !isSet(rule.Exclude) }).Exclude)
}

// Settings gives those that apply to a service of which nothing is known but its name.
func (m *Mapping) Settings(service string) sinks.Settings {
	return m.underClaim(m.settings(service, func(sinks.ServiceRule) bool { return false }), m.claims[service])
}

// settings gives the defaults, overlaid with each rule that applies. It asks of each rule that has a match.
func (m *Mapping) settings(service string, matches func(sinks.ServiceRule) bool) sinks.Settings {
	settings := overlay(sinks.Settings{
		Exclude:         new(service == "consul"),
		Hosts:           sinks.Hosts{Suffix: "service.consul"},
		DefaultProtocol: "TCP",
		Location:        "MESH_INTERNAL",
		Health:          sinks.Health{RouteWarning: new(true)},
	}, m.spec.Settings)
	for _, rule := range m.spec.Services {
		if rule.Covers(service) && (rule.Match == nil || matches(rule)) {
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
