//go:build mesh

package mesh

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	"github.com/prometheus/procfs"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

const failures = 9

// BenchmarkLastCall measures how long an instance goes on getting calls after its check has failed. The floor is a
// WorkloadEntry that is deleted by hand.
func BenchmarkLastCall(b *testing.B) {
	within(b, setup{}, func(m *mesh) {
		failing := m.addInstance("web", calls.HTTP, 8080)
		steady := m.addInstance("web", calls.HTTP, 8080)
		entry := func(i *instance) string {
			return fmt.Sprintf("{apiVersion: networking.istio.io/v1, kind: WorkloadEntry, metadata: {name: %s}, spec: {address: %s, labels: {app: by-hand}}}",
				i.registered.Node, i.registered.Address)
		}
		m.apply(m.apps, `{apiVersion: networking.istio.io/v1, kind: ServiceEntry, metadata: {name: by-hand}, spec: {hosts: [by-hand.example],
			addresses: [240.1.0.1], resolution: STATIC, ports: [{name: main, number: 8080, protocol: TCP}], workloadSelector: {labels: {app: by-hand}}}}`)
		m.apply(m.apps, entry(steady))
		m.apply(m.apps, entry(failing))
		caller := m.addPod(podSpec{mode: withDNSCapture})
		m.turnOn()
		callers := map[string]*calls.Steady{
			"bridge": calls.Repeat(calls.To(caller.Machine, calls.HTTP, "web.service.consul:8080"), callPause),
			"floor":  calls.Repeat(calls.To(caller.Machine, calls.HTTP, "240.1.0.1:8080"), callPause),
			"dns":    calls.Repeat(calls.To(m.addVMBehindCache(), calls.HTTP, "web.service.consul:8080"), callPause),
		}
		took := map[string][]time.Duration{}
		for range failures {
			for _, stream := range callers {
				m.waitLastCall(stream, failing, true)
			}
			time.Sleep(rand.N(5 * time.Second)) // Or each failure would meet the cache at the same age.
			began := time.Now()
			failing.setStatus(api.HealthCritical)
			for _, name := range []string{"bridge", "dns"} {
				took[name] = append(took[name], m.waitLastCall(callers[name], failing, false).Sub(began))
			}
			began = time.Now()
			m.must(cluster.Delete(m.ctx(), kube.Ref{Kind: "workloadentry", Namespace: m.apps, Name: failing.registered.Node}))
			took["floor"] = append(took["floor"], m.waitLastCall(callers["floor"], failing, false).Sub(began))
			failing.setStatus(api.HealthPassing)
			m.apply(m.apps, entry(failing))
		}
		for name, stream := range callers {
			stream.Stop()
			m.must(stream.Calls().Err())
			slices.Sort(took[name])
			b.ReportMetric(float64(took[name][failures/2].Milliseconds()), name+"-median-ms")
			b.ReportMetric(float64(took[name][failures-1].Milliseconds()), name+"-worst-ms")
		}
	})
}

// addVMBehindCache gives a machine whose DNS server caches Consul's answers, as a cluster's CoreDNS does.
func (m *mesh) addVMBehindCache() *lan.Machine {
	m.t.Helper()
	address, err := network.AddLocalAddress(m.ctx())
	m.must(err)
	dns, err := lan.StartDNS(m.ctx(), m.t.TempDir(), address, m.bridge.Consul.DNSAddress(), 30)
	m.must(err)
	m.t.Cleanup(dns.Kill)
	return m.addMachine(lan.MachineOptions{Range: lan.VMs, Nameserver: address})
}

// waitLastCall waits until an instance has, or hasn't, answered in the last second. It tells when it last did.
func (m *mesh) waitLastCall(stream *calls.Steady, to *instance, isRecent bool) (last time.Time) {
	m.t.Helper()
	m.eventually(func(context.Context) error {
		for _, call := range slices.Backward(stream.Calls()) {
			if call.Server == to.ID {
				last = call.Ended
				break
			}
		}
		if time.Since(last) < time.Second != isRecent {
			return fmt.Errorf("the last call to %s ended at %s", to.ID, last)
		}
		return nil
	})
	return last
}

// BenchmarkSidecar measures what hosts cost a sidecar that starts, with and without the manual's Sidecar resource.
func BenchmarkSidecar(b *testing.B) {
	within(b, setup{}, func(m *mesh) {
		m.turnOn()
		measure := func(name string) {
			p := m.addPod(podSpec{mode: withDNSCapture})
			time.Sleep(5 * time.Second)
			b.ReportMetric(p.tookToStart.Seconds(), name+"-start-s")
			b.ReportMetric(m.residentMegabytes(p), name+"-MB")
			p.proxy.Kill()
		}
		measure("0-hosts")
		var instances []consul.Instance
		for n := range 5000 {
			instances = append(instances, consul.Instance{Service: fmt.Sprint("svc-", n/5), Address: fmt.Sprintf("198.18.%d.%d", n/250, 1+n%250), Port: 8080})
		}
		m.must(m.bridge.Consul.Register(m.ctx(), instances...))
		for _, location := range []string{"MESH_INTERNAL", "MESH_EXTERNAL"} {
			m.must(cluster.Patch(m.ctx(), m.bridge.Sink(), "spec: {location: "+location+"}"))
			m.waitEntries(m.bridge.Namespace, "all hosts", func(e istiod.Entries) bool {
				time.Sleep(2 * time.Second) // Each look is a big answer.
				isElsewhere := func(host *istio.ServiceEntry) bool { return host.Spec.Location.String() != location }
				return len(e.ServiceEntries) > 1000 && !slices.ContainsFunc(e.ServiceEntries, isElsewhere)
			})
			time.Sleep(10 * time.Second)
			measure("1000-" + location)
		}

		for n := range 1000 {
			m.apply(m.bridge.Namespace, leastEntry(n))
		}
		time.Sleep(10 * time.Second)
		measure("1000-more-by-hand")

		m.apply(m.apps, m.fromGuide(sizingGuide, "sidecar.yaml"))
		time.Sleep(5 * time.Second)
		measure("limited")
	})
}

// leastEntry is a host like the bridge's, with nothing that Istio can do without. The limiting Sidecar leaves it out.
func leastEntry(n int) string {
	var endpoints []string
	for i := range 5 {
		endpoints = append(endpoints, fmt.Sprintf("{address: 198.19.%d.%d}", n/50, 1+n%50*5+i))
	}
	return fmt.Sprintf(`{apiVersion: networking.istio.io/v1, kind: ServiceEntry, metadata: {name: by-hand-%d}, spec: {hosts: [by-hand-%[1]d.example],
		addresses: [240.2.%d.%d], location: MESH_INTERNAL, resolution: STATIC, ports: [{name: main, number: 8080, protocol: TCP}], endpoints: [%s]}}`,
		n, n/250, 1+n%250, strings.Join(endpoints, ", "))
}

// residentMegabytes gives the resident size of a pod's pilot-agent and its Envoy.
func (m *mesh) residentMegabytes(p *pod) float64 {
	m.t.Helper()
	processes, err := procfs.AllProcs()
	m.must(err)
	resident := 0
	family := []int{p.proxy.PID()}
	slices.SortFunc(processes, func(a, b procfs.Proc) int { return cmp.Compare(a.PID, b.PID) })
	for _, process := range processes {
		stat, err := process.Stat() // It fails for one that has ended meanwhile.
		if err == nil && (stat.PID == family[0] || slices.Contains(family, stat.PPID)) {
			family = append(family, stat.PID)
			resident += stat.ResidentMemory()
		}
	}
	return float64(resident) / 1e6
}
