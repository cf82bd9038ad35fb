package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Nobody is the exportTo that lets no namespace see a host.
const Nobody = "~"

// underClaim overlays the sink's settings with a claim's, which may be nil.
func underClaim(settings sinks.Settings, sinkNamespace string, claim *sinks.ServiceClaim) sinks.Settings {
	if claim == nil {
		return settings
	}
	// The sink's own "." goes on meaning the sink's namespace, so that a claim alone changes nobody's view of a host.
	settings.ExportTo = spellOut(settings.ExportTo, sinkNamespace)
	return overlay(settings, claim.Spec.Settings())
}

// withinLimits gives the settings under a claim, but with what the platform has restricted as it was: who sees the
// hosts, and which waypoint their calls pass.
func withinLimits(platform sinks.Settings, sinkNamespace string, claim *sinks.ServiceClaim, cluster *clusterview.Reader, log *problem.Log) sinks.Settings {
	settings := underClaim(platform, sinkNamespace, claim)
	if claim == nil {
		return settings
	}
	allowed := spellOut(platform.ExportTo, sinkNamespace)
	if restrictsExport(platform) {
		wanted := spellOut(settings.ExportTo, claim.Namespace)
		settings.ExportTo = narrow(allowed, wanted)
		if slices.ContainsFunc(wanted, func(namespace string) bool { return namespace != Nobody && !slices.Contains(allowed, namespace) }) {
			log.Add(problem.ClaimLimited, "the claim's exportTo applies only within the IstioSink's, which is "+strings.Join(allowed, ", "))
		}
	}
	fixed := fixedLabels(platform, sinkNamespace, cluster)
	// A host is exported to its waypoint, so one outside those namespaces would widen exportTo too.
	if _, isFixed := fixed[istiomesh.LabelWaypoint]; !isFixed && restrictsExport(platform) {
		waypoint, _ := istiomesh.WaypointNamespace(selectorOf(settings.EntryMetadata.Labels), claim.Namespace)
		if waypoint != "" && !slices.Contains(allowed, waypoint) {
			fixed[istiomesh.LabelWaypoint] = "none"
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fixed)) {
		if value, isClaimed := claim.Spec.EntryMetadata.Labels[key]; isClaimed && value != fixed[key] {
			log.Add(problem.ClaimLimited, fmt.Sprintf("the claim's label %s is ignored, because the IstioSink or its namespace decides that", key))
		}
	}
	settings.EntryMetadata.Labels = merged(fixed, settings.EntryMetadata.Labels)
	return settings
}

// fixedLabels gives those of Istio's labels that the platform has chosen. A waypoint is named with its namespace,
// since the host is in another one now. The choice of no waypoint restricts nothing.
func fixedLabels(platform sinks.Settings, sinkNamespace string, cluster *clusterview.Reader) map[string]sinks.EntryLabelValue {
	fixed := map[string]sinks.EntryLabelValue{}
	for key, value := range platform.EntryMetadata.Labels {
		if strings.HasPrefix(key, "istio.io/") && key != istiomesh.LabelWaypoint && key != istiomesh.LabelWaypointNamespace {
			fixed[key] = value
		}
	}
	labels := selectorOf(platform.EntryMetadata.Labels)
	name := labels[istiomesh.LabelWaypoint]
	namespace, isChosen := istiomesh.WaypointNamespace(labels, sinkNamespace)
	if !isChosen {
		own := cluster.Namespace(sinkNamespace)
		name = own.WaypointName
		namespace = own.Waypoint
	}
	if name != "" && namespace != "" {
		fixed[istiomesh.LabelWaypoint] = sinks.EntryLabelValue(name)
		fixed[istiomesh.LabelWaypointNamespace] = sinks.EntryLabelValue(namespace)
	}
	return fixed
}

func restrictsExport(settings sinks.Settings) bool {
	return len(settings.ExportTo) > 0 && fold(settings.ExportTo[0]) != "*"
}

// spellOut gives an exportTo with a namespace in the place of ".".
func spellOut(exportTo []string, own string) []string {
	spelt := slices.Clone(exportTo)
	for i, namespace := range spelt {
		spelt[i] = fold(namespace)
		if spelt[i] == "." {
			spelt[i] = own
		}
	}
	return spelt
}

// narrow gives the namespaces that both lists have.
func narrow(allowed, wanted []string) []string {
	if len(wanted) == 0 || wanted[0] == "*" {
		return allowed
	}
	both := filter(wanted, func(namespace string) bool { return slices.Contains(allowed, namespace) })
	if len(both) == 0 {
		return []string{Nobody}
	}
	return both
}
