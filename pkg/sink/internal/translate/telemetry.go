package translate

import istio "istio.io/client-go/pkg/apis/networking/v1"

// Istio's metrics name an endpoint after its object, which would make a series of every instance that ever ran.
const (
	labelWorkloadName  = "service.istio.io/workload-name"
	labelCanonicalName = "service.istio.io/canonical-name"
)

// nameWorkload makes a WorkloadEntry part of its service's workload. For sidecars, istiod reads that label only from the
// metadata. Selectors see it there too, so it is left out where it would move the entry into a podSelector or out of one.
func (t *translation) nameWorkload(entry *istio.WorkloadEntry) {
	name := ServiceLabel(t.service)
	for service, selector := range t.PodSelectors {
		if value, ok := selector[labelWorkloadName]; ok && (service == t.service) != (value == name) {
			return
		}
	}
	entry.Labels[labelWorkloadName] = name
}

// nameCanonicalService is for the inline form, where no label sets the workload's name. It gives the canonical service
// that a WorkloadEntry would have. istiod reads that from the endpoint for sidecars, and from the host for ztunnel.
func nameCanonicalService(labels map[string]string, service string) {
	if labels[labelCanonicalName] == "" && labels["app.kubernetes.io/name"] == "" && labels["app"] == "" {
		labels[labelCanonicalName] = ServiceLabel(service)
	}
}
