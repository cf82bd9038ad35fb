//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

// shop is VMs that each serve the HTTP service web and the TCP service db, under steady calls. The sidecar retries
// some HTTP calls by default, so the TCP calls show what it would hide.
type shop struct {
	*mesh
	web, db               []*instance
	webTraffic, dbTraffic *traffic
}

func openShop(m *mesh, vms int) *shop {
	m.t.Helper()
	s := &shop{mesh: m}
	for range vms {
		vm := m.addVM()
		s.web = append(s.web, m.register("web", m.serve(vm, calls.HTTP, 8080), "protocol=http"))
		s.db = append(s.db, m.register("db", m.serve(vm, calls.ServerFirst, 3306)))
	}
	callers := m.addMeshCallers()
	// The mesh takes this one's HTTP calls by their Host header. Its TCP calls pass the mesh by.
	byHeader := m.addCallers(noDNSCapture)
	m.turnOn()
	s.webTraffic = m.callSteadily(slices.Concat(callers, byHeader), calls.HTTP, "web.service.consul:8080")
	s.dbTraffic = m.callSteadily(callers, calls.ServerFirst, "db.service.consul:3306")
	return s
}

// change does something to both instances on a VM.
func (s *shop) change(vm int, do func(*instance)) {
	do(s.web[vm])
	do(s.db[vm])
}

// waitShares waits until the VMs get the calls to both services by these weights.
func (s *shop) waitShares(weights ...int) {
	s.t.Helper()
	web, db := shares{}, shares{}
	for vm, weight := range weights {
		if weight > 0 {
			web[s.web[vm].ID] = weight
			db[s.db[vm].ID] = weight
		}
	}
	s.webTraffic.wait(web)
	s.dbTraffic.wait(db)
}

// failOver shows that changes still flow: of two VMs, this one alone passes its checks from now on.
func (s *shop) failOver(to int) {
	s.t.Helper()
	s.change(to, pass)
	s.waitShares(1, 1)
	s.change(1-to, fail)
	s.waitShares(1-to, to)
}

func pass(i *instance) { i.setStatus(api.HealthPassing) }
func fail(i *instance) { i.setStatus(api.HealthCritical) }

func TestCallsFollowConsul(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		s := openShop(m, 3)
		s.waitShares(1, 1, 1)

		m.t.Log("Calls spread by weight.")
		s.change(0, func(i *instance) { i.setWeight(6) })
		s.waitShares(6, 1, 1)

		m.t.Log("They leave an instance that fails its check, and come back when it passes.")
		s.change(0, fail)
		s.waitShares(0, 1, 1)
		s.change(0, pass)
		s.waitShares(6, 1, 1)

		m.t.Log("None fails in a graceful scale-in.")
		s.change(0, (*instance).deregister)
		s.waitShares(0, 1, 1)
		s.change(0, func(i *instance) { m.must(i.Stop()) })
		s.waitShares(0, 1, 1)
	})
}

func TestNoCallFailsWhileTheBridgeChanges(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		s := openShop(m, 2)

		m.t.Log("The adapter and the sink hand over to new pods.")
		old := slices.Concat(m.waitPods(m.bridge.Source(), 2), m.waitPods(m.bridge.Sink(), 2))
		for _, pod := range old {
			m.must(cluster.Delete(m.ctx(), kube.Ref{Kind: "pod", Namespace: pod.Namespace, Name: pod.Name}))
		}
		s.failOver(0)
		for _, pod := range old {
			if code := pod.Process.ExitCode(); code != 0 {
				m.t.Errorf("%s has exited with the code %d", pod.Name, code)
			}
		}
		s.failOver(1)

		for step, form := range []string{"WorkloadEntries", "Inline", "WorkloadEntries"} {
			m.t.Log("The endpoints become", form)
			m.patch(m.bridge.Sink(), fmt.Sprintf("spec: {endpoints: %s}", form))
			m.waitEntries(m.bridge.Namespace, form, hasForm(form))
			s.failOver(step % 2)
		}
	})
}

func TestNoCallFailsWhileAClaimMoves(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		s := openShop(m, 2)
		team := m.addNamespace("team")
		m.patch(m.bridge.Sink(), fmt.Sprintf("spec: {delegations: [{namespace: %s, services: [web, db]}]}", team))
		waitMove := func(from, to string) {
			m.t.Helper()
			m.waitEntries(to, "both hosts", func(e istiod.Entries) bool { return hasHost(e, "web") && hasHost(e, "db") })
			m.waitEntries(from, "neither host", func(e istiod.Entries) bool { return !hasHost(e, "web") && !hasHost(e, "db") })
		}

		for _, service := range []string{"web", "db"} {
			m.apply(team, fmt.Sprintf("{apiVersion: sinks.knative.dev/v1alpha1, kind: ServiceClaim, metadata: {name: %[1]s}, spec: {sink: {name: istio, namespace: %[2]s}, service: %[1]s}}",
				service, m.bridge.Namespace))
		}
		waitMove(m.bridge.Namespace, team)
		s.failOver(0)

		for _, service := range []string{"web", "db"} {
			m.must(cluster.Delete(m.ctx(), kube.Ref{Kind: "serviceclaim", Namespace: team, Name: service}))
		}
		waitMove(team, m.bridge.Namespace)
		s.failOver(1)
	})
}

func hasHost(entries istiod.Entries, service string) bool {
	for _, entry := range entries.ServiceEntries {
		if slices.Contains(entry.Spec.Hosts, host(service)) {
			return true
		}
	}
	return false
}

// waitPods waits until a source or a sink has so many pods, whose processes have all started.
func (m *mesh) waitPods(owner kube.Ref, count int) (all []pods.Pod) {
	m.t.Helper()
	m.eventually(func(ctx context.Context) (err error) {
		all, err = cluster.Pods.OwnedBy(ctx, owner)
		if err != nil {
			return err
		}
		if len(all) != count || slices.ContainsFunc(all, func(pod pods.Pod) bool { return pod.Process == nil }) {
			return fmt.Errorf("%s has %d pods, want %d that have started", owner, len(all), count)
		}
		return nil
	})
	return all
}
