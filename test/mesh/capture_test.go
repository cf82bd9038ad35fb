//go:build mesh

package mesh

import (
	"fmt"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/dataplane"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

// istioSettings are those of a mesh whose sidecars all capture DNS, as Istio's chart writes them.
const istioSettings = `
apiVersion: v1
kind: ConfigMap
metadata: {name: istio}
data:
  mesh: 'defaultConfig: {proxyMetadata: {ISTIO_META_DNS_CAPTURE: "true"}}'
---
apiVersion: v1
kind: ConfigMap
metadata: {name: istio-sidecar-injector}
data:
  values: '{"global": {"proxy": {"includeIPRanges": %q, "excludeOutboundPorts": %q}}}'
`

// These tests aren't parallel, since the controller tells every sink of Istio's settings.

func TestAMeshThatExcludesAPort(t *testing.T) {
	judgeUnder(t, dataplane.Capture{IPRanges: "*", ExcludedPorts: "3306"}, false)
}

func TestAMeshThatCapturesSomeRanges(t *testing.T) {
	judgeUnder(t, dataplane.Capture{IPRanges: lan.Pods.String()}, true)
}

func judgeUnder(t *testing.T, capture dataplane.Capture, leavesAll bool) {
	within(t, setup{}, func(m *mesh) {
		m.apply("istio-system", fmt.Sprintf(istioSettings, capture.IPRanges, capture.ExcludedPorts))
		defer func() {
			for _, name := range []string{"istio", "istio-sidecar-injector"} {
				m.must(cluster.Delete(m.ctx(), kube.Ref{Kind: "configmap", Namespace: "istio-system", Name: name}))
			}
		}()
		web := m.addInstance("web", calls.HTTP, 8080)
		db := m.addInstance("db", calls.ServerFirst, 3306)
		patch := "spec: {}"
		if leavesAll {
			// The markers, by which the test knows that the proxy is up to date, need an address that is captured.
			patch = fmt.Sprintf("spec: {services: [{name: marker-1, virtualIP: %s}]}", lan.Pods.Addr())
		}
		m.judge([]*pod{m.addPod(podSpec{mode: withDNSCapture, capture: capture})}, map[string]call{
			"a port that is captured": {protocol: calls.HTTP, to: "web.service.consul:8080", reaches: servers(web), leftToDNS: leavesAll},
			"the database":            {protocol: calls.ServerFirst, to: "db.service.consul:3306", reaches: servers(db), leftToDNS: true},
		}, patch)
	})
}
