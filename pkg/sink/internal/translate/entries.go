package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const maxWeight = 65535

// endpoint is what members have in common that share one entry: a process that is registered through several agents,
// or a machine with several roles. Consul's DNS gives such an address once.
type endpoint struct {
	source, address string
	port            int
	split           bool
}

// addEntries gives an entry to each endpoint that has a healthy member.
func (t *translation) addEntries(b *backend) {
	allFail := isSet(t.settings.Health.KeepAllWhenAllFail) && !slices.ContainsFunc(b.members, t.isHealthy)
	// An entry is named after its first member, healthy or not, so that a failing check doesn't replace it.
	type group struct {
		first member
		entry *istio.WorkloadEntry
	}
	groups := make(map[endpoint]group, len(b.members))
	kept := t.keptEndpoints(b)
	var last *events.Instance
	for i := range b.members {
		m := &b.members[i]
		if m.isKept() {
			continue
		}
		m.labels = t.memberLabels(b, *m)
		key := endpoint{m.view.Source, m.address, m.ports[mainPort].number, m.split}
		if b.isRole(*m) {
			key.port = 0
		}
		m.endpoint = key
		g, known := groups[key]
		if !known {
			g.first = *m
		}
		weight, reason, message := t.weight(m.health, m.instance.Weights, allFail)
		verdict := Verdict{Reason: reason, Message: message}
		if entry := kept[key]; weight > 0 && entry != nil {
			g.entry, verdict.Entry = entry, entry
		} else if weight > 0 {
			if g.entry == nil {
				g.entry = t.workloadEntry(g.first, *m)
				b.entries, t.result.Entries = append(b.entries, g.entry), append(t.result.Entries, g.entry)
			}
			join(g.entry, *m, weight, b.isRole(*m))
			verdict.Entry = g.entry
		}
		groups[key] = g

		// An instance's members are in a row, and it counts as routed if one of them is.
		if m.instance != last {
			t.addVerdict(m.view, m.instance, verdict)
		} else if earlier := &t.result.Verdicts[len(t.result.Verdicts)-1]; earlier.Entry == nil && weight > 0 {
			earlier.Entry, earlier.Reason, earlier.Message = g.entry, "", ""
		}
		last = m.instance
	}
	t.reportFailingRoles(b, allFail)
}

// keptEndpoints gives the entries that are carried over. A member at the same endpoint must not get a second one.
func (t *translation) keptEndpoints(b *backend) map[endpoint]*istio.WorkloadEntry {
	kept := make(map[endpoint]*istio.WorkloadEntry, b.kept)
	for _, entry := range b.entries[:b.kept] {
		kept[t.endpointOf(b, entry)] = entry
	}
	return kept
}

func (t *translation) endpointOf(b *backend, entry *istio.WorkloadEntry) endpoint {
	split := !selects(t.mainSelector(b), entry.Spec.Labels)
	return endpoint{entry.Annotations[AnnotationSource], entry.Spec.Address, int(entry.Spec.Ports[mainPort]), split}
}

func (t *translation) isHealthy(m member) bool {
	if m.isKept() {
		return true
	}
	weight, _, _ := t.weight(m.health, m.instance.Weights, false)
	return weight > 0
}

// weight gives an instance's share of traffic, or 0 and the reason for it.
func (t *translation) weight(health events.Health, weights events.Weights, allFail bool) (weight int, reason, message string) {
	switch {
	case health == events.Passing, allFail && health != events.Maintenance:
		weight = weights.Passing
	case health == events.Warning && isSet(t.settings.Health.RouteWarning):
		weight = weights.Warning
	default:
		return 0, reasonUnhealthy, "its health is " + events.Escape(string(health))
	}
	if weight <= 0 {
		return 0, reasonZeroWeight, "its weight is 0" // Istio would take that for 1.
	}
	return min(weight, maxWeight), "", ""
}

// workloadEntry starts the entry of an endpoint, from its first member and its first healthy one.
func (t *translation) workloadEntry(first, healthy member) *istio.WorkloadEntry {
	name, labels := t.instanceName(first), maps.Clone(healthy.labels)
	if first.followed {
		name, labels[labelAlias] = objectName(t.service, name, first.address), name
	}
	entry := &istio.WorkloadEntry{
		ObjectMeta: t.objectMeta(name, t.service, first.view.Source),
		Spec: networking.WorkloadEntry{
			Address:        first.address,
			Ports:          make(map[string]uint32, len(healthy.ports)),
			Labels:         labels,
			Locality:       locality(first.view.Origin, *healthy.instance),
			Network:        t.networkOf(first.view.Source),
			ServiceAccount: string(t.settings.ServiceAccount),
		},
	}
	entry.Annotations[AnnotationNode], entry.Annotations[AnnotationInstance] = annotationText(first.instance.Node.Name), annotationText(first.instance.ID)
	nameWorkloadForSidecars(entry)
	return entry
}

// InstanceName gives the EntryName of the instance that an entry stands for.
func InstanceName(entry *istio.WorkloadEntry) string {
	return cmp.Or(entry.Spec.Labels[labelAlias], entry.Name)
}

// MainPort gives the port that an entry's instance has registered. It is 0 for a machine with roles.
func MainPort(entry *istio.WorkloadEntry) uint32 { return entry.Spec.Ports[mainPort] }

func (t *translation) networkOf(source string) string {
	network := t.settings.Network
	if at := slices.Index(t.Sources, source); at >= 0 {
		network = cmp.Or(network, t.spec.Sources[at].Network)
	}
	return strings.TrimSpace(network)
}

// join adds a healthy member's ports and tags to its endpoint's entry. Where an entry lacks a port, Istio sends that
// port's traffic to the same number, which is what a role needs.
func join(entry *istio.WorkloadEntry, m member, weight int, isRole bool) {
	spec := &entry.Spec
	for name, port := range m.ports {
		if spec.Ports[name] == 0 && (name != mainPort || !isRole) {
			spec.Ports[name] = uint32(port.number)
		}
	}
	if isFirst := spec.Weight == 0; !isFirst {
		for _, key := range slices.Sorted(maps.Keys(m.labels)) {
			if isOwnLabel(key) && len(spec.Labels) < maxLabels {
				spec.Labels[key] = m.labels[key]
			}
		}
	}
	spec.Weight = max(spec.Weight, uint32(weight))
}

func locality(origin events.Origin, instance events.Instance) string {
	region := labelValue(cmp.Or(instance.Locality.Region, clusterOf(origin)))
	zone := cmp.Or(instance.Locality.Zone, property(instance, "zone"), instance.Node.Meta["zone"])
	if region == "" || zone == "" {
		return region
	}
	return region + "/" + labelValue(zone)
}
