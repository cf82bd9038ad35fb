package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

var controllerDeployment = kube.Ref{Kind: "deployment", Namespace: stack.SystemNamespace, Name: stack.ControllerDeployment}

// readyPod waits for the Ready pod that does a source's or a sink's work. Among several replicas that is the Lease's holder,
// since a standby is Ready too, but counts and logs nothing of that work.
func (f *fixture) readyPod(owner kube.Ref) (pod pods.Pod) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		all, err := f.stack.Pods.OwnedBy(ctx, owner)
		i := slices.IndexFunc(all, pods.Pod.Ready)
		if i < 0 {
			return errors.Join(fmt.Errorf("%s has no Ready pod", owner), err)
		}
		pod = all[i]
		return nil
	})
	deployment := readAs[appsv1.Deployment](f, f.ref("deployment", owner.Kind+"-"+owner.Name))
	if *deployment.Spec.Replicas > 1 {
		return f.holderPod(owner)
	}
	return pod
}

func (f *fixture) controllerPod() pods.Pod {
	f.t.Helper()
	all, err := f.stack.Pods.OfDeployment(f.ctx(), controllerDeployment.Namespace, controllerDeployment.Name)
	f.must(err)
	if len(all) != 1 {
		f.t.Fatalf("the controller has %d pods, want 1", len(all))
	}
	return all[0]
}

func (f *fixture) scrape(pod pods.Pod) pods.Metrics {
	f.t.Helper()
	metrics, err := pod.Metrics(f.ctx())
	f.must(err)
	return metrics
}

func (f *fixture) waitExit(pod pods.Pod) (code int) {
	f.t.Helper()
	select {
	case <-pod.Process.Done():
	case <-f.ctx().Done():
		f.t.Fatalf("the process of %s still runs", pod.Name)
	}
	return pod.Process.ExitCode()
}

// crashPod kills a source's or a sink's process, and waits until a new one has renewed the Lease.
func (f *fixture) crashPod(owner kube.Ref) {
	f.t.Helper()
	f.readyPod(owner).Process.Kill()
	f.waitRenewal(owner, time.Now())
}

func (f *fixture) waitRenewal(owner kube.Ref, since time.Time) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		if renewed := readAs[coordinationv1.Lease](f, f.leaseOf(owner)).Spec.RenewTime; renewed == nil || renewed.Time.Before(since) {
			return fmt.Errorf("%s has not renewed its Lease", owner)
		}
		return nil
	})
}

func (f *fixture) leaseOf(owner kube.Ref) kube.Ref { return f.ref("lease", owner.Kind+"-"+owner.Name) }

// loseLeaseHolder ends the holder as a lost node would: it neither gives the Lease up nor comes back.
func (f *fixture) loseLeaseHolder(lease kube.Ref, deployment string) (lost time.Time) {
	f.t.Helper()
	var holder pods.Pod
	f.eventually(func(ctx context.Context) error {
		all, err := f.stack.Pods.OfDeployment(ctx, lease.Namespace, deployment)
		f.must(err)
		all = slices.DeleteFunc(all, func(pod pods.Pod) bool { return !pod.Ready() })
		identity := ptr.Deref(readAs[coordinationv1.Lease](f, lease).Spec.HolderIdentity, "")
		i := slices.IndexFunc(all, func(pod pods.Pod) bool {
			// The controller goes by its host's name, which all local pods share.
			logs, _ := pod.Logs()
			return strings.HasPrefix(identity, pod.Name) || identity != "" && strings.Contains(logs, identity+`\" has started leading`)
		})
		if len(all) != 2 || i < 0 {
			return fmt.Errorf("%s has %d Ready pods and the holder %q, want a holder and a standby", deployment, len(all), identity)
		}
		holder = all[i]
		return nil
	})
	f.must(syscall.Kill(holder.Process.PID(), syscall.SIGSTOP))
	lost = time.Now()
	f.must(f.stack.Delete(f.ctx(), kube.Ref{Kind: "pod", Namespace: holder.Namespace, Name: holder.Name}))
	holder.Process.Kill()
	return lost
}

func selectorPicks(f *fixture, selector *metav1.LabelSelector, pod pods.Pod) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	f.must(err)
	return parsed.Matches(labels.Set(pod.Labels))
}
