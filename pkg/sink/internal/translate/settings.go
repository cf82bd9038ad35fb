package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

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

func checkEntryMetadata(metadata sinks.EntryMetadata) error {
	for _, key := range slices.Sorted(maps.Keys(metadata.Labels)) {
		if err := checkMetadataKey(key); err != nil {
			return fmt.Errorf("entryMetadata.labels: %w", err)
		}
		if faults := validation.IsValidLabelValue(string(metadata.Labels[key])); len(faults) > 0 {
			return fmt.Errorf("entryMetadata.labels: the value of %q is invalid: %s", key, faults[0])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata.Annotations)) {
		if err := checkMetadataKey(key); err != nil {
			return fmt.Errorf("entryMetadata.annotations: %w", err)
		}
	}
	return nil
}

func checkMetadataKey(key string) error {
	if faults := validation.IsQualifiedName(key); len(faults) > 0 {
		return fmt.Errorf("the key %.100q is invalid: %s", key, faults[0])
	}
	if IsOwnLabel(key) {
		return fmt.Errorf("the key %q is reserved, as are all under %s", key, Domain)
	}
	return nil
}

// matchID is stored on hosts, so it must not change.
func matchID(match *sinks.Match) string {
	var fields []string
	for _, tag := range match.Tags {
		fields = append(fields, "tag", fold(tag))
	}
	for _, key := range slices.Sorted(maps.Keys(match.Meta)) {
		fields = append(fields, "meta", fold(key), fold(match.Meta[key]))
	}
	return hash(fields...)
}

// declaredPort gives what the setting ports says of a named port, which may be nothing but its name.
func declaredPort(settings sinks.Settings, name string) sinks.NamedPort {
	for _, declared := range settings.Ports {
		if portName(declared.Name) == name {
			declared.Name = name
			return declared
		}
	}
	return sinks.NamedPort{Name: name}
}
