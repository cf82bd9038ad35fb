package pods

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

// Pod is a pod as it was when it was listed.
type Pod struct {
	*corev1.Pod
	// Process is the latest process, or nil if none has started. Kill it to crash the pod, which
	// then restarts.
	Process *process.Process
	// Dir holds the pod's log, kubeconfig and volumes.
	Dir string
}

// Ready reports whether the pod gets traffic.
func (p Pod) Ready() bool { return kube.PodReady(p.Pod) }

// Logs returns the output of all of the pod's processes so far.
func (p Pod) Logs() (string, error) {
	log, err := os.ReadFile(filepath.Join(p.Dir, logName))
	return string(log), err
}

// List returns the pods that match a label selector and are not being deleted.
func (r *Runner) List(ctx context.Context, namespace, selector string) ([]Pod, error) {
	list, err := r.cluster.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var pods []Pod
	for _, pod := range list.Items {
		if w, ok := r.workers[pod.UID]; ok && pod.DeletionTimestamp == nil {
			pods = append(pods, Pod{Pod: &pod, Process: w.process.Load(), Dir: w.dir})
		}
	}
	return pods, nil
}

// OfDeployment returns a Deployment's pods.
func (r *Runner) OfDeployment(ctx context.Context, namespace, name string) ([]Pod, error) {
	deployment, err := r.cluster.Client.AppsV1().Deployments(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return r.List(ctx, namespace, metav1.FormatLabelSelector(deployment.Spec.Selector))
}

// OwnedBy returns the pods of the Deployments that an object, such as a source or a sink, controls.
func (r *Runner) OwnedBy(ctx context.Context, owner kube.Ref) ([]Pod, error) {
	object, err := r.cluster.Get(ctx, owner)
	if err != nil {
		return nil, err
	}
	deployments, err := r.cluster.Client.AppsV1().Deployments(owner.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var all []Pod
	for _, deployment := range deployments.Items {
		if !metav1.IsControlledBy(&deployment, object) {
			continue
		}
		pods, err := r.OfDeployment(ctx, owner.Namespace, deployment.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, pods...)
	}
	return all, nil
}

// Tails returns the last lines of the log of every pod that has run in a namespace.
func (r *Runner) Tails(namespace string, lines int) string {
	logs, _ := filepath.Glob(filepath.Join(r.dir, namespace, "*", logName)) // The pattern is well formed.
	var all strings.Builder
	for _, log := range logs {
		fmt.Fprintf(&all, "--- pod %s/%s\n%s\n", namespace, filepath.Base(filepath.Dir(log)), process.Tail(log, lines))
	}
	return all.String()
}
