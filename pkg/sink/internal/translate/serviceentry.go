package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
)

// maxAddresses is the limit that Istio's CRD puts on a ServiceEntry's addresses.
const maxAddresses = 256

// serviceEntry builds the entry of a claim, or nil while there is nothing to put behind it.
func (t *translation) serviceEntry(b *backend, c claim) *istio.ServiceEntry {
	members := selected(c.selector, b.members)
	previous := &istio.ServiceEntry{}
	if host := t.predecessor(b, c.host); host != nil && (host.Name() == c.host || len(members) > 0 || c.pods) {
		previous = host.Entry
	} else if len(members) == 0 && !c.pods {
		return nil
	}
	choice := portChoice{
		selector: c.selector, members: members, previous: previous.Spec.Ports, siblings: c.siblings, parent: c.parent,
		partial:          t.isRestored(Sources(previous)) || slices.ContainsFunc(members, member.isKept),
		protocolsChanged: previous.Annotations[annotationProtocols] != t.protocolSettings(c),
		pods:             c.pods, roles: len(b.roles) > 0 && !c.onePort && !c.split,
	}
	ports, dropped := t.servicePorts(b, c, choice)
	if len(ports) == 0 {
		return nil
	}
	entry := &istio.ServiceEntry{
		ObjectMeta: t.objectMeta(t.ServiceEntryName(c.host), t.service, t.hostSources(b, previous)...),
		Spec: networking.ServiceEntry{
			Hosts:            []string{c.host},
			Ports:            ports,
			Location:         locations[upper(t.settings.Location)],
			ExportTo:         t.exportTo(),
			SubjectAltNames:  t.subjectAltNames(),
			WorkloadSelector: &networking.WorkloadSelector{Labels: maps.Clone(c.selector)},
		},
	}
	// Istio sends a port's traffic even to an entry that lacks the port. With this in the selector,
	// no order of writes lets that happen.
	for _, port := range ports[1:] {
		if isNamedPort(port.Name) && !c.pods {
			entry.Spec.WorkloadSelector.Labels[labelPortPrefix+port.Name] = present
		}
	}
	t.noteDroppedPort(entry, previous, c, dropped)
	routed := selectedEntries(c.selector, b.entries)
	t.resolve(entry, c, routed)
	t.addEntryMetadata(entry)
	t.recordMatches(entry)
	if settings := t.protocolSettings(c); settings != "" {
		entry.Annotations[annotationProtocols] = settings
	}
	t.chooseForm(entry, previous, c, members, routed)
	return entry
}

// noteDroppedPort keeps telling of the last old port that went, since one event would be gone before a status shows it.
// That ends where the port is back, or the user has set one.
func (t *translation) noteDroppedPort(entry, previous *istio.ServiceEntry, c claim, dropped uint32) {
	if earlier, err := strconv.ParseUint(previous.Annotations[annotationDroppedPort], 10, 16); err == nil {
		dropped = cmp.Or(dropped, uint32(earlier))
	}
	if dropped != 0 && portNumbered(entry.Spec.Ports, dropped) == nil && c.port.Port == 0 {
		entry.Annotations[annotationDroppedPort] = fmt.Sprint(dropped)
		t.log.Add(problem.PortDropped, fmt.Sprintf("%s no longer has the old port %d: a host keeps its first port, the last %d that it moved to, and the roles that are still registered: move the old port's callers to a current one", c.host, dropped, maxMoves))
	}
}

func selectedEntries(selector map[string]string, entries []*istio.WorkloadEntry) []*istio.WorkloadEntry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry *istio.WorkloadEntry) bool { return !selects(selector, entry.Spec.Labels) })
}

func selected(selector map[string]string, members []member) []member {
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !selects(selector, m.labels) })
}

var locations = map[string]networking.ServiceEntry_Location{
	"MESH_INTERNAL": networking.ServiceEntry_MESH_INTERNAL,
	"MESH_EXTERNAL": networking.ServiceEntry_MESH_EXTERNAL,
}

func (t *translation) hostSources(b *backend, previous *istio.ServiceEntry) []string {
	sources := slices.DeleteFunc(Sources(previous), func(source string) bool { return !slices.Contains(t.frozen, source) })
	for _, view := range b.views {
		sources = append(sources, view.Source)
	}
	slices.Sort(sources)
	return sources
}

func (t *translation) resolve(entry *istio.ServiceEntry, c claim, routed []*istio.WorkloadEntry) {
	var addresses []string
	for _, endpoint := range routed {
		addresses = append(addresses, endpoint.Spec.Address)
	}
	spec := &entry.Spec
	spec.Resolution = networking.ServiceEntry_STATIC
	switch upper(t.settings.Resolution) {
	case "STATIC":
	case "DNS":
		spec.Resolution = networking.ServiceEntry_DNS
	case "DNS_ROUND_ROBIN":
		spec.Resolution = networking.ServiceEntry_DNS_ROUND_ROBIN
		if len(addresses) > 1 || c.pods {
			spec.Resolution = networking.ServiceEntry_DNS
			t.log.Add(problem.ResolutionChanged, c.host+" uses DNS resolution, because DNS_ROUND_ROBIN allows only one endpoint")
		}
	case "NONE":
		// NONE sends a connection on to where it was going, so the host claims its instances' own addresses.
		addresses = slices.DeleteFunc(addresses, func(address string) bool { return !isIP(address) })
		slices.Sort(addresses)
		if addresses = slices.Compact(addresses); len(addresses) > maxAddresses || c.pods {
			t.log.Add(problem.ResolutionChanged, fmt.Sprintf("%s uses STATIC resolution, because NONE allows no pods and at most %d addresses", c.host, maxAddresses))
			return
		}
		spec.Resolution, spec.Addresses, spec.WorkloadSelector = networking.ServiceEntry_NONE, addresses, nil
	default:
		if slices.ContainsFunc(addresses, func(address string) bool { return !isIP(address) }) {
			spec.Resolution = networking.ServiceEntry_DNS
		}
	}
}

// exportTo drops repeats, which istiod refuses. The host's own namespace is one of ".".
func (t *translation) exportTo() []string {
	var namespaces []string
	for _, namespace := range t.settings.ExportTo {
		if namespace = fold(namespace); namespace == t.namespace {
			namespace = "."
		}
		namespaces = append(namespaces, namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func (t *translation) subjectAltNames() []string {
	var names []string
	for _, name := range t.settings.SubjectAltNames {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}
