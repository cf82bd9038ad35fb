package workload

// Istio's keys that put a pod into the mesh, or keep it out.
const (
	keyInject          = "sidecar.istio.io/inject"
	labelRevision      = "istio.io/rev"
	labelDataplaneMode = "istio.io/dataplane-mode"
)

// meshLabels keep the pods out of the mesh, since they must work while it doesn't. The user's own labels replace them.
func (w Workload) meshLabels() map[string]string {
	labels := map[string]string{labelDataplaneMode: "none"}
	// These ask for a sidecar too, and the label would overrule them.
	_, annotated := w.Pods.Annotations[keyInject]
	_, hasRevision := w.Pods.Labels[labelRevision]
	if !annotated && !hasRevision {
		labels[keyInject] = "false"
	}
	return labels
}
