package plugin

import (
	"maps"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func entryOf(entries []*istio.ServiceEntry, host string) *istio.ServiceEntry {
	if at := slices.IndexFunc(entries, func(entry *istio.ServiceEntry) bool { return entry.Spec.Hosts[0] == host }); at >= 0 {
		return entries[at]
	}
	return nil
}

// differences names the fields that differ. It leaves out the endpoints, which are compared one by one.
func differences(a, b *networking.ServiceEntry) (names []string) {
	fields := a.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.Name() != "endpoints" && !a.ProtoReflect().Get(field).Equal(b.ProtoReflect().Get(field)) {
			names = append(names, field.JSONName())
		}
	}
	return names
}

// metadataDifferences passes over the annotations that others have added, as the sink does. It also passes over
// the sources, which name one that has lost the service until the grace period ends.
func metadataDifferences(host, wanted *istio.ServiceEntry) (names []string) {
	if !maps.Equal(host.Labels, wanted.Labels) {
		names = append(names, "labels")
	}
	for key, value := range wanted.Annotations {
		if host.Annotations[key] != value && key != istiosink.AnnotationSource {
			return append(names, "annotations")
		}
	}
	return names
}
