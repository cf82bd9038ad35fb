//go:build mesh

package mesh

import (
	"fmt"
	"net/url"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

// ordersInKubernetes has both the port of http://orders and that of the Consul service.
const ordersInKubernetes = `
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  ports: [{name: http, port: 80, targetPort: 8080}, {name: http-same, port: 8080}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: orders, labels: {kubernetes.io/service-name: orders}}
addressType: IPv4
ports: [{name: http, port: 8080}, {name: http-same, port: 8080}]
endpoints: [{addresses: [%s]}]
`

const versionSubsets = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: %[1]s}
spec:
  host: %[1]s.service.consul
  subsets: [{name: v1, labels: {version: v1}}, {name: v2, labels: {version: v2}}]
`

const versionSplit = `
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: %[1]s}
spec:
  hosts: [%[1]s.service.consul]
  http:
    - route:
        - {destination: {host: %[1]s.service.consul, subset: v1}, weight: %[2]d}
        - {destination: {host: %[1]s.service.consul, subset: v2}, weight: %[3]d}
`

// The guide's variable lists only order-history, and its properties list only orders. So each start of the caller shows
// one service with the change, and the other without it.
func TestSpringGuide(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		orders := m.addTwoVersions("orders")
		history := m.addTwoVersions("order-history")
		namesake := m.serve(m.addPodMachine(m.apps), calls.HTTP, 8080)
		m.apply(m.apps, fmt.Sprintf(ordersInKubernetes, namesake.Machine.Address))
		caller := m.addPod(podSpec{mode: withDNSCapture})
		m.turnOn()

		m.t.Log("With the guide's variable, order-history follows its split, and orders still ignores its own.")
		app := m.startStorefront(caller, m.springGuideVariables())
		history.wantSplitFollowed(caller)
		orders.wantSplitIgnored(caller)
		app.Terminate(m.ctx(), patience)
		m.waitHealthy("storefront", "", 0)

		m.t.Log("With the guide's properties instead, orders follows its split, and order-history has gone back.")
		m.must(caller.WriteFile("application.properties", m.springGuideBlock("properties")))
		m.startStorefront(caller, nil)
		orders.wantSplitFollowed(caller)
		history.wantSplitIgnored(caller)

		m.t.Log("The Kubernetes Service keeps its callers, even in the same application.")
		for _, target := range []string{"http://orders/", "http://orders:8080/"} {
			answer := m.waitAnswer(askSpring(caller.Machine, "plain", target))
			if answer != namesake.ID {
				m.t.Errorf("%s has answered for %s, want %s", answer, target, namesake.ID)
			}
		}
	})
}

// springGuideBlock returns the guide's only block in a language.
func (m *mesh) springGuideBlock(language string) string {
	m.t.Helper()
	page, err := manual.Read("docs/guides/spring.md")
	m.must(err)
	blocks := page.In(language)
	if len(blocks) != 1 {
		m.t.Fatalf("%s has %d blocks of %s, want 1", page.Path, len(blocks), language)
	}
	return blocks[0].Text
}

// springGuideVariables returns the environment that the guide gives a container.
func (m *mesh) springGuideVariables() []string {
	m.t.Helper()
	var container corev1.Container
	m.must(yaml.UnmarshalStrict([]byte(m.springGuideBlock("yaml")), &container))
	var variables []string
	for _, variable := range container.Env {
		variables = append(variables, variable.Name+"="+variable.Value)
	}
	return variables
}

// startStorefront starts the Spring application in a pod, and waits until it has registered itself and passes its check.
func (m *mesh) startStorefront(in *pod, variables []string) *process.Process {
	m.t.Helper()
	agent, err := url.Parse(m.bridge.Consul.LANURL())
	m.must(err)
	app := m.startSpringWithEnv(in.Machine, "storefront", variables,
		"--spring.cloud.consul.host="+agent.Hostname(),
		"--spring.cloud.consul.port="+agent.Port(),
		// The agent that runs the check can't resolve a pod's hostname.
		"--spring.cloud.consul.discovery.prefer-ip-address=true")
	m.waitHealthy("storefront", "", 1)
	return app
}

// twoVersions is a Consul service with one instance in each of the subsets v1 and v2.
type twoVersions struct {
	mesh *mesh
	name string
	v1   *instance
	v2   *instance
}

// addTwoVersions announces no protocol but secure=false, as Spring does.
func (m *mesh) addTwoVersions(name string) twoVersions {
	m.t.Helper()
	m.apply(m.bridge.Namespace, fmt.Sprintf(versionSubsets, name))
	return twoVersions{
		mesh: m,
		name: name,
		v1:   m.addInstance(name, calls.HTTP, 8080, "secure=false", "version|v1"),
		v2:   m.addInstance(name, calls.HTTP, 8080, "secure=false", "version|v2"),
	}
}

func (s twoVersions) wantSplitFollowed(caller *pod) {
	s.mesh.t.Helper()
	balanced := s.callBalanced(caller)
	s.split(100, 0)
	balanced.wait(evenly(s.v1))
	s.split(0, 100)
	balanced.waitAndStop(evenly(s.v2))
}

func (s twoVersions) wantSplitIgnored(caller *pod) {
	s.mesh.t.Helper()
	s.split(100, 0)
	// An even spread would prove nothing before the sidecar has the split.
	s.mesh.callSteadily([]*pod{caller}, calls.HTTP, host(s.name)+":8080").waitAndStop(evenly(s.v1))
	s.callBalanced(caller).waitAndStop(evenly(s.v1, s.v2))
}

func (s twoVersions) split(v1, v2 int) {
	s.mesh.t.Helper()
	s.mesh.apply(s.mesh.apps, fmt.Sprintf(versionSplit, s.name, v1, v2))
}

// callBalanced has the Spring application call the service's bare name over and over, through its load balancer.
func (s twoVersions) callBalanced(caller *pod) *traffic {
	s.mesh.t.Helper()
	call := askSpring(caller.Machine, "balanced", "http://"+s.name+"/")
	s.mesh.waitAnswer(call)
	return s.mesh.repeat("Spring's load balancer to "+s.name, call)
}
