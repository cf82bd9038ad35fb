//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// The guide to moving a service is played as it is written.
const migrationGuide = "docs/guides/vms-to-pods.md"

func TestAWholeMigrationFailsNoCall(t *testing.T) {
	t.Parallel()
	within(t, setup{consul: consul.Options{ACL: true}}, func(m *mesh) {
		const address = "shop.service.consul:8080"
		reading, err := m.bridge.Consul.NewToken(m.ctx(), consul.ReadCatalog)
		m.must(err)
		writing, err := m.bridge.Consul.NewToken(m.ctx(), consul.RegistrarRules(stack.RegistrarNode, "shop"))
		m.must(err)
		m.bridge.Token = reading.Secret
		m.must(m.bridge.Consul.LetAnyoneRead(m.ctx()))
		claim := kube.Ref{Kind: "serviceclaim", Namespace: m.apps, Name: "shop"}
		route := kube.Ref{Kind: "virtualservice", Namespace: m.apps, Name: "shop"}
		split := func(vms, pods int) {
			const destination = "{destination: {host: shop.service.consul, subset: %s}, weight: %d}"
			m.patch(route, fmt.Sprintf("spec: {http: [{route: ["+destination+", "+destination+"]}]}", "vms", vms, "pods", pods))
		}

		t.Log("VMs only")
		vm := m.addInstance("shop", calls.HTTP, 8080, "protocol=http")
		caller := m.addPod(podSpec{mode: withDNSCapture})
		m.turnOn(fmt.Sprintf("spec: {delegations: [{namespace: %s, services: [shop]}]}", m.apps))
		inMesh := m.callSteadily([]*pod{caller}, calls.HTTP, address)
		byConsul := m.repeat("HTTP from a VM that asks Consul", calls.To(m.addVM(), calls.HTTP, address))
		m.must(cluster.ApplyRegistrar(m.ctx(), m.bridge, writing.Secret, "spec: {pods: {replicas: 1}}"))
		m.apply(m.apps, m.fromGuide(migrationGuide, "claim.yaml"))
		m.must(cluster.WaitReady(m.ctx(), claim))
		m.apply(m.apps, m.fromGuide(migrationGuide, "subsets.yaml"))
		m.settle()
		m.apply(m.apps, m.fromGuide(migrationGuide, "split.yaml"))
		m.settle()
		server := m.serve(m.addPod(podSpec{mode: withDNSCapture, labels: map[string]string{"app": "shop", "runtime": "pod"}}).Machine, calls.HTTP, 8080)
		m.settle()
		onVM := shares{vm.ID: 1}
		onPod := shares{server.ID: 1}
		inMesh.wait(onVM)
		byConsul.wait(onVM)

		t.Log("A weighted split")
		split(70, 30)
		inMesh.wait(shares{vm.ID: 70, server.ID: 30})
		split(0, 100)
		inMesh.wait(onPod)
		m.patch(claim, "spec: {register: {}}")
		m.must(cluster.WaitReady(m.ctx(), claim))
		byConsul.wait(shares{vm.ID: 1, server.ID: 1})

		t.Log("Pods only")
		vm.deregister()
		byConsul.wait(onPod)
		m.must(vm.Stop())
		m.must(cluster.Delete(m.ctx(), route))
		m.settle()
		inMesh.wait(onPod)

		t.Log("All the way back")
		m.apply(m.apps, strings.NewReplacer("weight: 100", "weight: 0", "weight: 0", "weight: 100").Replace(m.fromGuide(migrationGuide, "split.yaml")))
		vm = m.addInstance("shop", calls.HTTP, 8080, "protocol=http")
		onVM = shares{vm.ID: 1}
		m.settle()
		split(100, 0)
		inMesh.wait(onVM)
		m.must(cluster.Delete(m.ctx(), route))
		m.must(cluster.Delete(m.ctx(), claim))
		byConsul.wait(onVM)
		m.waitEntries(m.apps, "none", func(e istiod.Entries) bool { return len(e.ServiceEntries)+len(e.WorkloadEntries) == 0 })
		m.must(server.Stop())
		inMesh.wait(onVM)
		byConsul.wait(onVM)
	})
}

// The host's removal takes its virtual IP, so only the calls that begin after it are judged.
func TestTheQuickWayBackKeepsAMovedService(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		server := m.serve(m.addPod(podSpec{mode: withDNSCapture, labels: map[string]string{"app": "shop"}}).Machine, calls.HTTP, 8080)
		caller := m.addPod(podSpec{mode: withDNSCapture})
		m.turnOn(fmt.Sprintf("spec: {delegations: [{namespace: %s, services: [shop]}]}", m.apps))
		m.must(cluster.ApplyRegistrar(m.ctx(), m.bridge, "", "spec: {pods: {replicas: 1}}"))
		m.must(cluster.ApplyYAML(m.ctx(), m.apps, m.fromGuide(migrationGuide, "claim.yaml"), "spec: {register: {}}"))
		m.must(cluster.WaitReady(m.ctx(), kube.Ref{Kind: "serviceclaim", Namespace: m.apps, Name: "shop"}))
		for _, isExcluded := range []bool{true, false} {
			m.patch(m.bridge.Sink(), fmt.Sprintf("spec: {exclude: %t}", isExcluded))
			m.eventually(func(ctx context.Context) error { return caller.resolvesInMesh(ctx, host("shop"), !isExcluded) })
			call := calls.To(caller.Machine, calls.HTTP, "shop.service.consul:8080")
			m.waitAnswer(call)
			m.repeat(fmt.Sprint("HTTP with exclude: ", isExcluded), call).waitAndStop(shares{server.ID: 1})
		}
	})
}
