//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

const reviewsSubsets = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: reviews}
spec:
  host: reviews.service.consul
  subsets: [{name: v1, labels: {version: v1}}, {name: v2, labels: {version: v2}}]
`

const reviewsSplit = `
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: reviews}
spec:
  hosts: [reviews.service.consul]
  http:
    - route:
        - {destination: {host: reviews.service.consul, subset: v1}, weight: %d}
        - {destination: {host: reviews.service.consul, subset: v2}, weight: %d}
`

func TestAVirtualServiceSplitsCallsBetweenSubsets(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		old := m.addInstance("reviews", calls.HTTP, 9080, "protocol=http", "version|v1")
		next := m.addInstance("reviews", calls.HTTP, 9080, "protocol=http", "version|v2")
		m.apply(m.bridge.Namespace, reviewsSubsets)
		callers := m.addCallers(withDNSCapture, noDNSCapture)
		m.turnOn()
		traffic := m.callSteadily(callers, calls.HTTP, "reviews.service.consul:9080")

		m.apply(m.apps, fmt.Sprintf(reviewsSplit, 100, 0))
		traffic.wait(evenly(old))
		m.apply(m.apps, fmt.Sprintf(reviewsSplit, 20, 80))
		traffic.wait(shares{old.ID: 20, next.ID: 80})
	})
}

const failover = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: web}
spec:
  host: web.service.consul
  trafficPolicy:
    outlierDetection: {consecutive5xxErrors: 3}
    loadBalancer: {localityLbSetting: {failover: [{from: dc1, to: dc2}]}}
`

func TestCallsFailOverByLocality(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		near := m.addInstance("web", calls.HTTP, 8080, "protocol=http")
		far := m.serve(m.addVM(), calls.HTTP, 8080)
		dc2 := m.startConsul(consul.Options{Datacenter: "dc2"})
		m.must(dc2.Register(m.ctx(), consul.Instance{Service: "web", Address: far.Machine.Address.String(), Port: 8080, Tags: []string{"protocol=http"}}))
		m.must(cluster.ApplySource(m.ctx(), m.bridge.Namespace, "consul-dc2", dc2, "", quickResync))
		m.apply(m.bridge.Namespace, failover)
		caller := m.addPod(podSpec{mode: withDNSCapture, labels: map[string]string{"istio-locality": "dc1"}})
		m.turnOn("spec: {sources: [{name: consul}, {name: consul-dc2}], hosts: {mergeDatacenters: true}}")

		traffic := m.callSteadily([]*pod{caller}, calls.HTTP, "web.service.consul:8080")
		traffic.wait(evenly(near))
		near.setStatus(api.HealthCritical)
		traffic.wait(shares{far.ID: 1})
		near.setStatus(api.HealthPassing)
		traffic.wait(evenly(near))
	})
}

const ingress = `
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: ingress}
spec:
  selector: {istio: ingressgateway}
  servers: [{port: {number: 8000, name: http, protocol: HTTP}, hosts: ["*"]}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: ingress}
spec:
  hosts: ["*"]
  gateways: [ingress]
  http: [{route: [{destination: {host: web.service.consul, port: {number: 8080}}}]}]
`

func TestAnIngressGatewayFollowsConsul(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		one, two := m.addInstance("web", calls.HTTP, 8080), m.addInstance("web", calls.HTTP, 8080)
		m.apply(m.apps, ingress)
		edge := m.addPod(podSpec{mode: gateway, labels: map[string]string{"istio": "ingressgateway"}})
		m.turnOn()

		visit := calls.To(m.addVM(), calls.HTTP, edge.Name+":8000")
		m.waitAnswer(visit)
		traffic := m.repeat("HTTP from a VM to the gateway", visit)
		traffic.wait(evenly(one, two))
		one.setStatus(api.HealthCritical)
		traffic.wait(evenly(two))
	})
}

// waitAnswer repeats a call until it succeeds.
func (m *mesh) waitAnswer(call calls.Func) (answer string) {
	m.t.Helper()
	m.eventually(func(ctx context.Context) (err error) {
		answer, err = call(ctx)
		return err
	})
	return answer
}
