package plugin

import (
	"maps"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func entryOf(entries []*istio.ServiceEntry, host string) *istio.ServiceEntry {
	return names.RouteTo(host, entries, nil).Host
}

// differences names the fields that differ. It leaves out the endpoints, which are compared one by one.
func differences(a, b *networking.ServiceEntry) (differing []string) {
	fields := a.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.Name() != "endpoints" && !a.ProtoReflect().Get(field).Equal(b.ProtoReflect().Get(field)) {
			differing = append(differing, field.JSONName())
		}
	}
	return differing
}

// metadataDifferences passes over the annotations that others have added, as the sink does. It also passes over
// the sources, which name one that has lost the service until the grace period ends.
func metadataDifferences(host, wanted *istio.ServiceEntry) (differing []string) {
	if !maps.Equal(host.Labels, wanted.Labels) {
		differing = append(differing, "labels")
	}
	for key, value := range wanted.Annotations {
		if host.Annotations[key] != value && key != istiosink.AnnotationSource {
			return append(differing, "annotations")
		}
	}
	return differing
}
