package e2e

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/consul/api"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// registering is the part of a claim's spec that has its pods registered. Its service's name goes into it.
const registering = "podSelector: {app: %s}, port: 8080, register: {}"

func (f *fixture) applyRegistrar(token string, patches ...string) {
	f.t.Helper()
	f.must(f.stack.ApplyRegistrar(f.ctx(), f.Bridge, token, append([]string{onePod}, patches...)...))
}

// claimPods claims a service whose pods are to be registered.
func (t team) claimPods(service string) kube.Ref {
	t.t.Helper()
	return t.claim(service, fmt.Sprintf(registering, service))
}

// podAddress is that of a team's nth pod.
func podAddress(n int) string { return fmt.Sprint("203.0.113.", n) }

func podName(service string, n int) string { return fmt.Sprint(service, "-", n) }

// addPod makes a service's nth pod, which nothing runs.
func (t team) addPod(service string, n int, isReady bool) {
	t.t.Helper()
	t.must(t.stack.CreateIdlePod(t.ctx(), t.Namespace, podName(service, n), map[string]string{"app": service}))
	t.setReady(service, n, isReady)
}

func (t team) setReady(service string, n int, isReady bool) {
	t.t.Helper()
	t.must(t.stack.ReportPod(t.ctx(), t.Namespace, podName(service, n), podAddress(n), isReady))
}

// deletePod leaves the pod terminating, unless it has no time for that.
func (t team) deletePod(service string, n int, graceSeconds int64) {
	t.t.Helper()
	t.must(t.stack.Client.CoreV1().Pods(t.Namespace).Delete(t.ctx(), podName(service, n), *metav1.NewDeleteOptions(graceSeconds)))
}

func passingPod(n int) string  { return podAddress(n) + ":8080 passing" }
func criticalPod(n int) string { return podAddress(n) + ":8080 critical" }

// waitInConsul waits until Consul has just these instances of a service, each as "address:port status".
func (f *fixture) waitInConsul(service string, want ...string) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		got, err := f.Consul.Health(ctx, service)
		if err == nil && !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			err = fmt.Errorf("Consul has %q of %s, want %q", got, service, want)
		}
		return err
	})
}

// indexOf moves with each change of a service in Consul, also one that is undone.
func (f *fixture) indexOf(service string) uint64 {
	f.t.Helper()
	_, meta, err := f.Consul.Client.Health().Service(service, "", false, new(api.QueryOptions).WithContext(f.ctx()))
	f.must(err)
	return meta.LastIndex
}

// staysInConsul gives a check that fails if a service has changed there since this call.
func (f *fixture) staysInConsul(service string) (check func(after string)) {
	f.t.Helper()
	before := f.indexOf(service)
	return func(after string) {
		f.t.Helper()
		if f.indexOf(service) != before {
			f.t.Fatalf("%s has changed in Consul after %s", service, after)
		}
	}
}

// onRegistrarNode gives the one instance of a service that the registrar has written.
func (f *fixture) onRegistrarNode(service string) *api.AgentService {
	f.t.Helper()
	entries, _, err := f.Consul.Client.Health().Service(service, "", false, &api.QueryOptions{Filter: fmt.Sprintf("Node.Node == %q", stack.RegistrarNode)})
	if err != nil || len(entries) != 1 {
		f.t.Fatalf("the registrar's node has %d instances of %s, want 1 (%v)", len(entries), service, err)
	}
	return entries[0].Service
}

// waitEmptyHosts waits until the sink's metric has just these hosts of services that are still there.
func (f *fixture) waitEmptyHosts(hosts ...string) {
	f.t.Helper()
	const metric = "eventing_consul_sink_empty_hosts"
	sink := f.readyPod(f.Sink())
	f.eventually(func(context.Context) error {
		metrics := f.scrape(sink)
		isMissing := func(host string) bool { return metrics.Sum(metric, "host="+host, "deregistered=false") != 1 }
		if int(metrics.Sum(metric, "deregistered=false")) != len(hosts) || slices.ContainsFunc(hosts, isMissing) {
			return fmt.Errorf("the empty hosts are %v, want %q", metrics[metric], hosts)
		}
		return nil
	})
}

func (t team) waitPodCount(claim kube.Ref, running, ready int32) {
	t.t.Helper()
	t.waitStatus(claim, func(status sinks.ServiceClaimStatus) bool {
		return status.Pods != nil && *status.Pods == running && *status.ReadyPods == ready
	})
}
