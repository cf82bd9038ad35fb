package translate

import istio "istio.io/client-go/pkg/apis/networking/v1"

// Istio's metrics name an endpoint after its object, which would make a series of every instance that ever ran.
const (
	// LabelWorkloadName names a WorkloadEntry's workload. istiod reads it from the spec for ztunnel, but only from the
	// metadata for sidecars. On an inline endpoint it has no effect.
	LabelWorkloadName  = "service.istio.io/workload-name"
	labelCanonicalName = "service.istio.io/canonical-name"
)

// addTelemetryLabels makes an instance part of its service's workload.
func (t *translation) addTelemetryLabels(labels map[string]string) {
	labels[LabelWorkloadName] = ServiceLabel(t.service)
	t.nameCanonicalService(labels)
}

// nameCanonicalService leaves alone the labels that Istio would take the name from.
func (t *translation) nameCanonicalService(labels map[string]string) {
	if labels[labelCanonicalName] == "" && labels["app.kubernetes.io/name"] == "" && labels["app"] == "" {
		labels[labelCanonicalName] = ServiceLabel(t.service)
	}
}

func nameWorkloadForSidecars(entry *istio.WorkloadEntry) {
	if name, ok := entry.Spec.Labels[LabelWorkloadName]; ok {
		entry.Labels[LabelWorkloadName] = name
	}
}
