package history

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// differences names the fields in which two versions of an object route differently.
type differences []string

func (d *differences) note(field string, differs bool) {
	if differs {
		*d = append(*d, field)
	}
}

func (d differences) String() string { return "it differs in its " + strings.Join(d, ", ") }

// endpointDifferences passes over what a restored inline endpoint lacks, and what only telemetry reads.
func endpointDifferences(was, is *networking.WorkloadEntry) (fields differences) {
	portsDiffer := false
	for name, number := range was.Ports {
		portsDiffer = portsDiffer || is.Ports[name] != number
	}
	fields.note("address", was.Address != is.Address)
	fields.note("ports", portsDiffer)
	fields.note("weight", was.Weight != is.Weight)
	fields.note("labels", !maps.Equal(was.Labels, is.Labels) && !maps.Equal(routingLabels(was.Labels), routingLabels(is.Labels)))
	fields.note("locality", was.Locality != is.Locality)
	fields.note("network", was.Network != is.Network)
	fields.note("serviceAccount", was.ServiceAccount != is.ServiceAccount)
	return fields
}

func routingLabels(labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, "service.istio.io/") })
	return labels
}

func hostDifferences(before, after *istio.ServiceEntry) (fields differences) {
	was := &before.Spec
	is := &after.Spec
	fields.note("namespace", before.Namespace != after.Namespace)
	fields.note("ports", !slices.EqualFunc(was.Ports, is.Ports, func(a, b *networking.ServicePort) bool { return proto.Equal(a, b) }))
	fields.note("virtual IP", is.Resolution != networking.ServiceEntry_NONE && !slices.Equal(was.Addresses, is.Addresses))
	fields.note("resolution", was.Resolution != is.Resolution)
	fields.note("location", was.Location != is.Location)
	fields.note("exportTo", !slices.Equal(was.ExportTo, is.ExportTo))
	fields.note("subjectAltNames", !slices.Equal(was.SubjectAltNames, is.SubjectAltNames))
	fields.note("labels", !maps.Equal(before.Labels, after.Labels) && before.Namespace == after.Namespace && !maps.Equal(routingLabels(before.Labels), routingLabels(after.Labels)))
	fields.note("pods", translate.Host{Entry: before}.SelectsPods() != translate.Host{Entry: after}.SelectsPods())
	return fields
}
