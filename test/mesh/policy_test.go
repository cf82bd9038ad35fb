//go:build mesh

package mesh

import (
	"fmt"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/dataplane"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
)

// strict is mesh-wide in the root namespace.
const strict = "{apiVersion: security.istio.io/v1, kind: PeerAuthentication, metadata: {name: default}, spec: {mtls: {mode: STRICT}}}"

func TestStrictMutualTLS(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		m.apply(m.bridge.Namespace, strict)
		web, db := m.addInstance("web", calls.HTTP, 8080, "protocol=http"), m.addInstance("db", calls.ServerFirst, 3306)
		secured := m.addInstance("secured", calls.HTTP, 8081, "protocol=http")
		callers := m.addCallers(withDNSCapture, noDNSCapture, ambient)

		m.t.Log("Plain VMs are still called in plain text.")
		m.judge(callers, map[string]call{
			"HTTP": {protocol: calls.HTTP, to: "web.service.consul:8080", reaches: servers(web)},
			"TCP":  {protocol: calls.ServerFirst, to: "db.service.consul:3306", reaches: servers(db)},
		}, "spec: {services: [{name: secured, serviceAccount: default}]}")

		m.t.Log("A VM with a sidecar takes only mutual TLS, which the callers' sidecars speak to it.")
		m.must(dataplane.Capture{}.Apply(m.ctx(), secured.Machine))
		_, err := dataplane.StartSidecar(m.ctx(), m.workload(secured.Machine, m.bridge.Namespace, "secured"), false)
		m.must(err)
		if answer, err := calls.To(m.addVM(), calls.HTTP, secured.ID)(m.ctx()); err == nil {
			m.t.Fatalf("%s has answered a call in plain text", answer)
		}
		traffic := m.callSteadily(callers[:2], calls.HTTP, "secured.service.consul:8081")
		traffic.wait(evenly(secured))
		for _, form := range []string{"WorkloadEntries", "Inline"} {
			m.patch(m.bridge.Sink(), fmt.Sprintf("spec: {endpoints: %s}", form))
			m.waitEntries(m.bridge.Namespace, form, hasForm(form))
			m.settle()
			traffic.wait(evenly(secured))
		}
	})
}

func hasForm(endpoints string) func(istiod.Entries) bool {
	return func(e istiod.Entries) bool { return (len(e.WorkloadEntries) == 0) == (endpoints == "Inline") }
}

func TestRegistryOnlyLetsCallsReachConsulServices(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{meshConfig: "outboundTrafficPolicy: {mode: REGISTRY_ONLY}"}, func(m *mesh) {
		web := call{protocol: calls.HTTP, to: "web.service.consul:8080", reaches: servers(m.addInstance("web", calls.HTTP, 8080, "protocol=http"))}
		db := call{protocol: calls.ServerFirst, to: "db.service.consul:3306", reaches: servers(m.addInstance("db", calls.ServerFirst, 3306))}
		otherWeb, otherDB := callOutside(m, calls.HTTP, 8080), callOutside(m, calls.ServerFirst, 3306)
		capturing, other := m.addPod(podSpec{mode: withDNSCapture}), m.addPod(podSpec{mode: noDNSCapture})
		wantBlocked := func(from *pod, blocked ...call) {
			m.t.Helper()
			for _, c := range blocked {
				if err := c.make(m.ctx(), from); err == nil {
					m.t.Errorf("%s can call %s", from, c.to)
				}
			}
		}

		wantBlocked(capturing, web, db, otherWeb, otherDB)
		m.turnOn()
		m.must(web.make(m.ctx(), capturing))
		m.must(db.make(m.ctx(), capturing))
		m.must(web.make(m.ctx(), other))
		wantBlocked(capturing, otherWeb, otherDB)
		wantBlocked(other, db, otherWeb, otherDB)
	})
}
