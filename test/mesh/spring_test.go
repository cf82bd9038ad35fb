//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const onlyOneVM = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: orders}
spec:
  host: orders.service.consul
  subsets: [{name: v2, labels: {version: v2}}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: orders}
spec:
  hosts: [orders.service.consul]
  http: [{route: [{destination: {host: orders.service.consul, subset: v2}}]}]
`

func TestSpringCloudConsul(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		old, next := m.addConsulVM(), m.addConsulVM()
		m.startSpring(old, "orders", "--spring.cloud.consul.discovery.metadata.version=v1")
		leaving := m.startSpring(next, "orders", "--spring.cloud.consul.discovery.metadata.version=v2")
		caller := m.addPod(podSpec{mode: withDNSCapture})
		agent, err := url.Parse(m.bridge.Consul.LANURL())
		m.must(err)
		m.startSpring(caller.Machine, "storefront", "--spring.cloud.consul.discovery.register=false",
			"--spring.cloud.consul.host="+agent.Hostname(), "--spring.cloud.consul.port="+agent.Port())
		m.waitHealthy("orders", "", 2)

		// The storefront makes these calls: by Consul's name, and by its own load balancer, which asks Consul's API.
		byName := askSpring(caller.Machine, "plain", "http://orders.service.consul:8080/")
		balanced := askSpring(caller.Machine, "balanced", "http://orders/")
		both := shares{old.Name: 1, next.Name: 1}
		m.waitAnswer(byName)
		m.waitAnswer(balanced)
		m.turnOn()
		m.must(caller.resolvesInMesh(m.ctx(), host("orders"), true))
		inMesh, passingBy := m.repeat("Spring by name", byName), m.repeat("Spring's load balancer", balanced)
		inMesh.wait(both)
		passingBy.wait(both)

		m.t.Log("By default the service gets HTTP routes, which Spring's own load balancer passes by.")
		rule, route, _ := strings.Cut(onlyOneVM, "---")
		m.apply(m.bridge.Namespace, rule)
		m.settle()
		m.apply(m.apps, route)
		inMesh.wait(shares{next.Name: 1})
		passingBy.wait(both)
		passingBy.stop()

		m.t.Log("An instance that shuts down deregisters itself, and gets no more calls.")
		m.must(cluster.Delete(m.ctx(), kube.Ref{Kind: "virtualservice", Namespace: m.apps, Name: "orders"}))
		inMesh.wait(both)
		inMesh.stop()
		leaving.Terminate(m.ctx(), patience)
		m.waitHealthy("orders", "", 1)
		m.settle()
		m.repeat("Spring by name, after the shutdown", byName).wait(shares{old.Name: 1})
		m.eventually(func(ctx context.Context) error {
			clusters, err := caller.proxy.Admin(ctx, "/clusters")
			if err == nil && strings.Contains(clusters, "outbound|8080||"+host("orders")+"::"+next.Address.String()+":8080") {
				return fmt.Errorf("the sidecar still has %s", next.Name)
			}
			return err
		})
	})
}

// startSpring changes none of Spring Cloud Consul's defaults, but for a check that is more frequent.
func (m *mesh) startSpring(on *lan.Machine, name string, settings ...string) *process.Process {
	m.t.Helper()
	return m.startSpringWithEnv(on, name, nil, settings...)
}

// startSpringWithEnv also sets variables, each given as NAME=value.
func (m *mesh) startSpringWithEnv(on *lan.Machine, name string, variables []string, settings ...string) *process.Process {
	m.t.Helper()
	args := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + on.Dir, "-jar", m.path(tools.SpringApp),
		"--spring.application.name=" + name, "--spring.cloud.consul.discovery.health-check-interval=1s",
	}
	return m.launch(on, "spring", "env", slices.Concat(variables, []string{"java"}, args, settings)...)
}

func askSpring(app *lan.Machine, client, target string) calls.Func {
	return func(ctx context.Context) (string, error) {
		return calls.Get(ctx, app, fmt.Sprintf("http://127.0.0.1:8080/%s?url=%s", client, url.QueryEscape(target)))
	}
}
