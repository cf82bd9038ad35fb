package kube

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// PodReady reports whether a Service would send traffic to the pod.
func PodReady(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && PodServing(pod) }

// PodServing reports whether the pod passes its readiness probe, even if it is terminating.
func PodServing(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// PodPort returns the number of a port of the pod's container, or "" if it has none of that name.
func PodPort(pod *corev1.Pod, port intstr.IntOrString) string {
	if port.Type == intstr.Int {
		return port.String()
	}
	for _, declared := range pod.Spec.Containers[0].Ports {
		if declared.Name == port.StrVal {
			return strconv.Itoa(int(declared.ContainerPort))
		}
	}
	return ""
}
