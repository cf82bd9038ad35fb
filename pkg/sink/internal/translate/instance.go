package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Why an instance gets no traffic though nothing is wrong with its registration.
const (
	reasonExcluded   = "Excluded"
	reasonConnect    = "Connect"
	reasonKubernetes = "FromKubernetes"
	reasonUnhealthy  = "Unhealthy"
	reasonZeroWeight = "ZeroWeight"
)

const maxWeight = 65535

// member is an instance that could get traffic. Unhealthy ones count too when a host's ports
// and protocol are chosen, so that a failing check never changes a ServiceEntry.
type member struct {
	address string
	ports   map[string]port
	labels  map[string]string
	// entry is nil unless it gets traffic.
	entry *istio.WorkloadEntry

	// These are unset for an entry that is kept for a source not yet heard.
	view     *catalog.View
	instance *events.Instance
}

// admit makes a member of an instance, or tells why it can't be one.
func (t *translation) admit(b *backend, view *catalog.View, instance *events.Instance) (m member, reason, message string) {
	switch {
	case isSet(t.settings.Exclude):
		return m, reasonExcluded, "the sink's settings exclude the service"
	case instance.Kind != "" && instance.Kind != "typical" && !isSet(t.settings.IncludeConnect):
		return m, reasonConnect, fmt.Sprintf("its kind is %.32q, and includeConnect is off", instance.Kind)
	case fold(instance.Meta["external-source"]) == "kubernetes" && !isSet(t.settings.IncludeKubernetes):
		return m, reasonKubernetes, "it was synced from Kubernetes, and includeKubernetes is off"
	case fold(instance.Meta["managed-by"]) == "consul-k8s-endpoints-controller" && !isSet(t.settings.IncludeKubernetes):
		return m, reasonKubernetes, "it is a pod that consul-k8s registered, and includeKubernetes is off"
	}
	registered, number := chooseAddress(*instance, fold(t.settings.Address))
	address := cleanAddress(registered)
	switch resolution := upper(t.settings.Resolution); {
	case address == "":
		return m, problem.InvalidAddress, fmt.Sprintf("%.64q is no usable IP address or hostname", problem.SafeToShow(registered))
	case !isPort(number):
		return m, problem.InvalidPort, fmt.Sprintf("its port %d is not from 1 to 65535", number)
	case hasTag(*instance, "udp") && !hasTag(*instance, "tcp") || fold(property(*instance, "protocol")) == "udp":
		return m, problem.UDP, "it speaks UDP, which Istio doesn't carry"
	case !isIP(address) && (resolution == "STATIC" || resolution == "NONE"):
		return m, problem.HostnameNotRouted, "it has a hostname, and resolution is " + resolution
	}
	named := t.namedPorts(*instance)
	for _, declared := range t.settings.Ports {
		if _, has := named[portName(declared.Name)]; !has {
			return m, problem.MissingPort, fmt.Sprintf("it lacks the port %q, which the sink's settings list", declared.Name)
		}
	}
	m = member{address: address, ports: named, labels: t.memberLabels(b, view, *instance, named), view: view, instance: instance}
	m.ports[mainPort] = port{number: number, protocol: t.mainProtocol(*instance, number, named)}
	return m, "", ""
}

func (t *translation) memberLabels(b *backend, view *catalog.View, instance events.Instance, named map[string]port) map[string]string {
	own := map[string]string{labelBackend: b.id, labelDatacenter: labelValue(clusterOf(view.Origin))}
	for name := range named {
		own[labelPortPrefix+name] = present
	}
	for _, tag := range t.settings.Hosts.Tags {
		if hasTag(instance, fold(tag)) {
			own[labelTagPrefix+fold(tag)] = present
		}
	}
	split := false
	for _, role := range t.settings.SplitByTag {
		if hasTag(instance, fold(role.Tag)) {
			own[labelTagPrefix+fold(role.Tag)], split = present, true
		}
	}
	if !split {
		maps.Copy(own, t.mainSelector(b))
	}
	labels := t.consulLabels(instance)
	maps.Copy(labels, own)
	t.dropPodLabels(labels, own)
	return labels
}

// weight gives an instance's share of traffic, or 0 and the reason for it.
func (t *translation) weight(instance *events.Instance, allFail bool) (weight int, reason, message string) {
	switch {
	case instance.Health == events.Passing, allFail && instance.Health != events.Maintenance:
		weight = instance.Weights.Passing
	case instance.Health == events.Warning && isSet(t.settings.Health.RouteWarning):
		weight = instance.Weights.Warning
	default:
		return 0, reasonUnhealthy, "its health is " + events.Escape(string(instance.Health))
	}
	if weight <= 0 {
		return 0, reasonZeroWeight, "its weight is 0" // Istio would take that for 1.
	}
	return min(weight, maxWeight), "", ""
}

func (t *translation) workloadEntry(m member, weight int) *istio.WorkloadEntry {
	node, id := m.instance.Node.Name, m.instance.ID
	ports := make(map[string]uint32, len(m.ports))
	for name, port := range m.ports {
		ports[name] = uint32(port.number)
	}
	source := t.spec.Sources[slices.Index(t.Sources, m.view.Source)]
	entry := &istio.WorkloadEntry{
		ObjectMeta: t.objectMeta(t.EntryName(m.view.Source, t.service, node, id), t.service, m.view.Source),
		Spec: networking.WorkloadEntry{
			Address:        m.address,
			Ports:          ports,
			Labels:         m.labels,
			Weight:         uint32(weight),
			Locality:       locality(m.view.Origin, *m.instance),
			Network:        strings.TrimSpace(cmp.Or(t.settings.Network, source.Network)),
			ServiceAccount: string(t.settings.ServiceAccount),
		},
	}
	entry.Annotations[AnnotationNode], entry.Annotations[AnnotationInstance] = annotationText(node), annotationText(id)
	return entry
}

// restoredMember stands for an entry whose source hasn't been heard since the sink started.
func restoredMember(entry *istio.WorkloadEntry) member {
	m := member{address: entry.Spec.Address, labels: entry.Spec.Labels, ports: map[string]port{}, entry: entry}
	for name, number := range entry.Spec.Ports {
		m.ports[name] = port{number: int(number)}
	}
	return m
}

func locality(origin events.Origin, instance events.Instance) string {
	region := labelValue(cmp.Or(instance.Locality.Region, clusterOf(origin)))
	zone := cmp.Or(instance.Locality.Zone, property(instance, "zone"), instance.Node.Meta["zone"])
	if region == "" || zone == "" {
		return region
	}
	return region + "/" + labelValue(zone)
}

func describe(instance events.Instance) string {
	return fmt.Sprintf("instance %.64q on node %.64q", instance.ID, instance.Node.Name)
}
