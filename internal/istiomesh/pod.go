package istiomesh

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Istio's CNI plugin puts this on each pod that it has enrolled in ambient mode. On a WorkloadEntry, it makes ztunnel
// use mutual TLS.
const (
	AnnotationRedirection = "ambient.istio.io/redirection"
	RedirectionEnabled    = "enabled"
)

// IsAmbient reports whether a pod's traffic goes through ztunnel.
func IsAmbient(pod *corev1.Pod) bool {
	return pod.Annotations[AnnotationRedirection] == RedirectionEnabled
}

// SidecarOf gives a pod's proxy, or nil.
func SidecarOf(pod *corev1.Pod) *corev1.Container {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if container.Name == "istio-proxy" {
			return &container
		}
	}
	return nil
}

// CapturesDNS reports whether a pod resolves the mesh's hosts to their virtual IPs.
func CapturesDNS(pod *corev1.Pod) bool {
	sidecar := SidecarOf(pod)
	if sidecar == nil {
		return IsAmbient(pod) && pod.Annotations["ambient.istio.io/dns-capture"] != "false"
	}
	return slices.ContainsFunc(sidecar.Env, func(variable corev1.EnvVar) bool {
		return variable.Name == dnsCaptureVariable && isTrue(variable.Value)
	})
}
