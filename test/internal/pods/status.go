package pods

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const nodeName = "local"

// state is what a pod's status is made from.
type state struct {
	// waiting says why no process runs, and is empty while one does.
	waiting   string
	ready     bool
	starts    int32
	startedAt time.Time
}

// bind does the scheduler's job. The API server gives a pod without a node no grace period.
func (w *worker) bind(ctx context.Context) error {
	if w.bound || w.pod.Spec.NodeName != "" {
		return nil
	}
	err := w.runner.cluster.Client.CoreV1().Pods(w.pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: w.pod.Name, UID: w.pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
	}, metav1.CreateOptions{})
	if w.bound = err == nil || apierrors.IsConflict(err); w.bound {
		return nil
	}
	return err
}

// report writes the pod's status if it has changed. After a failure, the next call tries again.
func (w *worker) report(ctx context.Context) {
	if w.state == w.reported {
		return
	}
	pods := w.runner.cluster.Client.CoreV1().Pods(w.pod.Namespace)
	pod, err := pods.Get(ctx, w.pod.Name, metav1.GetOptions{})
	if err != nil || pod.UID != w.pod.UID {
		return
	}
	w.fillStatus(&pod.Status)
	if _, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err == nil {
		w.reported = w.state
	}
}

func (w *worker) fillStatus(status *corev1.PodStatus) {
	status.Phase, status.PodIP, status.PodIPs = corev1.PodPending, w.ip, []corev1.PodIP{{IP: w.ip}}
	reason := "ContainerCreating"
	if w.state.starts > 0 {
		status.Phase, reason = corev1.PodRunning, "CrashLoopBackOff"
	}

	container := corev1.ContainerStatus{
		Name:         w.container.Name,
		Image:        w.container.Image,
		Ready:        w.state.ready,
		RestartCount: max(0, w.state.starts-1),
	}
	if w.state.waiting == "" {
		container.State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(w.state.startedAt)}
	} else {
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: reason, Message: w.state.waiting}
	}
	status.ContainerStatuses = []corev1.ContainerStatus{container}

	ready := corev1.ConditionFalse
	if w.state.ready {
		ready = corev1.ConditionTrue
	}
	status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		{Type: corev1.ContainersReady, Status: ready, LastTransitionTime: metav1.Now()},
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now(), Message: w.state.waiting},
	}
}

// confirmDeletion tells the API server that the pod has stopped. It gives up when the runner stops.
func (w *worker) confirmDeletion(ctx context.Context) {
	options := metav1.NewDeleteOptions(0)
	options.Preconditions = metav1.NewUIDPreconditions(string(w.pod.UID))
	_ = poll.Until(ctx, func() error {
		err := w.runner.cluster.Client.CoreV1().Pods(w.pod.Namespace).Delete(ctx, w.pod.Name, *options)
		if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
			return nil
		}
		return err
	})
}
