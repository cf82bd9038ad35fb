package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const failoverRule = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: web}
spec:
  host: %s
  trafficPolicy:
    outlierDetection: {consecutive5xxErrors: 3}
    loadBalancer: {localityLbSetting: {failover: [{from: dc1, to: dc2}]}}
`

func TestFederatedDatacenters(t *testing.T) {
	t.Parallel()
	f := start(t, setup{
		sink:    "spec: {sources: [{name: consul}, {name: far}], services: [{name: web, hosts: {mergeDatacenters: true}}]}",
		sidecar: xds.Options{Region: "dc1"},
	})
	dc2 := f.startConsul(consul.Options{Datacenter: "dc2", JoinWAN: f.Consul})
	// The second source asks the first datacenter's agent, which forwards over the WAN.
	f.must(f.stack.ApplySource(f.ctx(), f.Namespace, "far", f.Consul, "", "spec: {consul: {datacenter: dc2}, resyncPeriod: 10s}"))
	near, far := instance("web", 1), instance("web", 2)
	f.register(near, instance("db", 1))
	f.must(dc2.Register(f.ctx(), far, instance("db", 2)))

	f.waitEndpoints("db", instance("db", 1))
	f.waitEndpoints("db.dc2", instance("db", 2))

	f.apply(fmt.Sprintf(failoverRule, f.host("web")))
	waitPriorities := func(want ...xds.Endpoint) {
		t.Helper()
		f.eventually(func(context.Context) error {
			if got := f.sidecar.View().Endpoints(f.host("web"), 8080, ""); !slices.Equal(got, want) {
				return fmt.Errorf("the merged host has %+v, want %+v", got, want)
			}
			return nil
		})
	}
	telemetry := "web;" + f.Namespace + ";web;;Kubernetes"
	first := xds.Endpoint{Address: near.Endpoint(), Weight: 1, Telemetry: telemetry, Locality: "dc1"}
	second := xds.Endpoint{Address: far.Endpoint(), Weight: 1, Telemetry: telemetry, Locality: "dc2", Priority: 1}
	waitPriorities(first, second)
	f.register(near.WithStatus(api.HealthCritical))
	waitPriorities(xds.Endpoint{Address: far.Endpoint(), Weight: 1, Telemetry: telemetry, Locality: "dc2"})
	f.register(near)
	waitPriorities(first, second)
}
