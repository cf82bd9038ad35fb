package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

const (
	podCount           = 10_000
	podsNamespace      = "apps"
	controllerSelector = "app.kubernetes.io/component=controller"
)

// manyPods measures what the view of the cluster costs. All of the pods are in ambient mode, which is the worst case.
func (b *bench) manyPods(ctx context.Context, r *rig) error {
	if _, err := r.sync(ctx, tenServices); err != nil {
		return err
	}
	before, err := r.memoryOfPods(ctx)
	if err != nil {
		return err
	}
	if err := r.createPods(ctx); err != nil {
		return err
	}
	size, err := r.waitForPods(ctx)
	if err != nil {
		return err
	}
	sleep(ctx, 5*time.Second)
	after, err := r.memoryOfPods(ctx)
	if err != nil {
		return err
	}
	work := fmt.Sprintf("%d pods: ", podCount)
	for _, program := range []string{"sink", "controller"} {
		b.table.note(work+"the "+program+"'s memory", fmt.Sprintf("%.0f MB, and %.0f MB with no pods", after[program].megabytes, before[program].megabytes))
	}
	b.table.note(work+"the view's ConfigMap", fmt.Sprintf("%d KiB", size>>10))

	controllers, err := r.Pods.List(ctx, stack.SystemNamespace, controllerSelector)
	if err != nil {
		return err
	}
	controllers[0].Process.Kill()
	sleep(ctx, 30*time.Second)
	restarted, err := r.memoryOfPods(ctx)
	if err != nil {
		return err
	}
	b.table.note(work+"the controller's peak memory after a restart", fmt.Sprintf("%.0f MB", restarted["controller"].peakMegabytes))
	_, err = r.waitForPods(ctx)
	return err
}

// waitForPods gives the size of the view, once it has all pods.
func (r *rig) waitForPods(ctx context.Context) (size int, err error) {
	err = poll.Until(ctx, func() error {
		configMap, err := r.Client.CoreV1().ConfigMaps(namespace).Get(ctx, sink.ClusterConfigMap(r.bridge.Sink().Name), metav1.GetOptions{})
		if err != nil {
			return err
		}
		size = configMap.Size()
		view, err := clusterview.Decode(configMap)
		if err == nil && len(view.AmbientPods) < podCount {
			return fmt.Errorf("the view has %d pods", len(view.AmbientPods))
		}
		return err
	})
	return size, err
}

// memoryOfPods goes by the pods' own processes, since Knative has a program named controller too.
func (r *rig) memoryOfPods(ctx context.Context) (usage, error) {
	sinkPod, sinkErr := r.pod(ctx, r.bridge.Sink())
	controllers, controllerErr := r.Pods.List(ctx, stack.SystemNamespace, controllerSelector)
	if err := errors.Join(sinkErr, controllerErr); err != nil {
		return nil, err
	}
	used := usage{}
	for name, id := range map[string]int{"sink": sinkPod.Process.PID(), "controller": controllers[0].Process.PID()} {
		process, err := procfs.NewProc(id)
		if err != nil {
			return nil, err
		}
		status, err := process.NewStatus()
		if err != nil {
			return nil, err
		}
		used[name] = programUsage{megabytes: float64(status.VmRSS) / 1e6, peakMegabytes: float64(status.VmHWM) / 1e6}
	}
	return used, nil
}

func (r *rig) prepareNamespaceOfPods(ctx context.Context) error {
	if err := r.ApplyNamespace(ctx, podsNamespace); err != nil {
		return err
	}
	return r.ApplyYAML(ctx, podsNamespace, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
}

func podAddress(n int) string { return fmt.Sprintf("100.64.%d.%d", n/100, 2+n%100) }

// createPods binds them to a node that doesn't exist, so nothing runs them.
func (r *rig) createPods(ctx context.Context) error {
	if err := r.prepareNamespaceOfPods(ctx); err != nil {
		return err
	}
	container := corev1.Container{Name: "app", Image: "app"}
	for n := range 30 {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", n), Value: strings.Repeat("x", 40)})
	}
	pods := r.Client.CoreV1().Pods(podsNamespace)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for n := range podCount {
		group.Go(func() error {
			pod, err := pods.Create(ctx, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{GenerateName: "app-", Annotations: map[string]string{istiomesh.AnnotationRedirection: istiomesh.RedirectionEnabled}},
				Spec:       corev1.PodSpec{NodeName: "elsewhere", Containers: []corev1.Container{container}},
			}, metav1.CreateOptions{})
			if err != nil {
				return err
			}
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: podAddress(n)}
			_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
			return err
		})
	}
	return group.Wait()
}
