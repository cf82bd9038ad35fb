package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const quickResync = "spec: {resyncPeriod: 2s}"

// keepRouted registers an instance, and fails the test if the sidecar lacks it at any time until the test ends.
func (f *fixture) keepRouted(i consul.Instance) {
	f.t.Helper()
	f.register(i)
	f.waitEndpoints(i.Service, i)
	lost := f.sidecar.Expect(func(v *xds.View) bool { return !slices.Contains(v.Addresses(f.host(i.Service)), i.Endpoint()) })
	f.t.Cleanup(func() {
		if !lost.Cancel() {
			f.t.Errorf("the healthy endpoint %s of %s was taken out of the mesh", i.Endpoint(), i.Service)
		}
	})
}

// changeFlows registers the only instance of a new service, and logs how long after since it is routed.
func (f *fixture) changeFlows(what string, since time.Time) {
	f.t.Helper()
	probe := instance(fmt.Sprint("probe-", time.Now().UnixNano()), 200)
	f.register(probe)
	f.waitEndpoints(probe.Service, probe)
	f.logTime(what, since)
}

func (f *fixture) logTime(what string, since time.Time) {
	f.t.Helper()
	f.t.Logf("time: %s: %s", what, time.Since(since).Round(10*time.Millisecond))
}

// waitListings waits for further listings, which is long enough for a wrong removal to have shown.
func (f *fixture) waitListings(count int) {
	f.t.Helper()
	for range count {
		f.waitEvent(recorder.Is("catalog.listed", ""), recorder.Since(time.Now()))
	}
}

func (f *fixture) wantNoIstioWrites(since time.Time) {
	f.t.Helper()
	if writes := f.istioWrites(since); len(writes) > 0 {
		f.t.Errorf("nothing changed, but there were writes: %v", writes)
	}
}

func (f *fixture) waitConditionIs(ref kube.Ref, conditionType, status string) {
	f.t.Helper()
	_, err := f.stack.WaitCondition(f.ctx(), ref, kube.Condition{Type: conditionType, Status: status})
	f.must(err)
}

func (f *fixture) setSecretEntries(name string, entries map[string]string) {
	f.t.Helper()
	data := map[string][]byte{}
	for key, value := range entries {
		data[key] = []byte(value)
	}
	f.must(f.stack.ApplySecret(f.ctx(), f.Namespace, name, data))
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

// virtualIPsByHost reads the namespace's ServiceEntries.
func (f *fixture) virtualIPsByHost() map[string][]string {
	f.t.Helper()
	objects, err := f.stack.List(f.ctx(), "serviceentry", f.Namespace)
	f.must(err)
	addresses := map[string][]string{}
	for _, object := range objects {
		entry := readAs[istio.ServiceEntry](f, f.ref("serviceentry", object.GetName()))
		addresses[entry.Spec.Hosts[0]] = entry.Spec.Addresses
	}
	return addresses
}

func (f *fixture) waitObjectCount(kind string, want int) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		objects, err := f.stack.List(ctx, kind, f.Namespace)
		if err == nil && len(objects) != want {
			err = fmt.Errorf("there are %d of kind %s, want %d", len(objects), kind, want)
		}
		return err
	})
}

// oneEach returns one instance of each of so many services.
func oneEach(prefix string, services int) (all []consul.Instance) {
	for n := range services {
		all = append(all, instance(fmt.Sprint(prefix, n), n+1))
	}
	return all
}

func (f *fixture) waitEachRouted(all []consul.Instance) {
	f.t.Helper()
	for _, i := range all {
		f.waitEndpoints(i.Service, i)
	}
}
