package kube

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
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

// ReportPod writes a pod's status, as its kubelet would.
func (c *Cluster) ReportPod(ctx context.Context, namespace, name, address string, isReady bool) error {
	ready := corev1.ConditionFalse
	if isReady {
		ready = corev1.ConditionTrue
	}
	status := fmt.Sprintf(`{"status": {"phase": "Running", "podIP": %[1]q, "podIPs": [{"ip": %[1]q}], "conditions": [{"type": "Ready", "status": %q}]}}`, address, ready)
	_, err := c.Client.CoreV1().Pods(namespace).Patch(ctx, name, types.MergePatchType, []byte(status), metav1.PatchOptions{}, "status")
	return err
}

// CreateIdlePod binds a pod to a node that doesn't exist, so that nothing runs it, and only ReportPod gives it a status.
// A deletion with a grace period leaves it terminating.
func (c *Cluster) CreateIdlePod(ctx context.Context, namespace, name string, labels map[string]string) error {
	_, err := c.Client.CoreV1().Pods(namespace).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec: corev1.PodSpec{
			NodeName: "elsewhere", TerminationGracePeriodSeconds: new(int64(0)), Containers: []corev1.Container{{Name: "app", Image: "app"}},
		},
	}, metav1.CreateOptions{})
	return err
}
