//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/consul/api"
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/dataplane"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

const injected = `spec: {pods: {replicas: 1, labels: {sidecar.istio.io/inject: "true"}}}`

func TestTheBridgeRecoversFromSidecarsThatStartLate(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		one, two := m.addInstance("web", calls.HTTP, 8080), m.addInstance("web", calls.HTTP, 8080)
		callers := m.addCallers(withDNSCapture)
		injector := m.injectCapture()
		m.bridge.SinkPatches = []string{injected}
		m.bridge.SourcePatches = []string{injected, quickResync, fmt.Sprintf("spec: {consul: {address: %q}}", m.bridge.Consul.LANURL())}
		m.must(cluster.ApplyBridge(m.ctx(), m.bridge))

		m.t.Log("Both programs run, and every connection that they make is refused.")
		owners := []kube.Ref{m.bridge.Source(), m.bridge.Sink()}
		var first []pods.Pod
		for _, owner := range owners {
			pod := m.waitPods(owner, 1)[0]
			first = append(first, pod)
			m.eventually(func(context.Context) error {
				log, err := pod.Logs()
				if err == nil && !strings.Contains(log, "connection refused") {
					return fmt.Errorf("%s has logged no refused connection:\n%s", pod.Name, log)
				}
				return err
			})
		}

		for _, pod := range first {
			_, err := dataplane.StartSidecar(m.ctx(), m.workload(injector.machineOf(pod.Name), pod.Namespace, pod.Name), false)
			m.must(err)
		}
		m.must(cluster.WaitBridge(m.ctx(), m.bridge))
		m.settle()
		traffic := m.callSteadily(callers, calls.HTTP, "web.service.consul:8080")
		traffic.wait(evenly(one, two))
		one.setStatus(api.HealthCritical)
		traffic.wait(evenly(two))
		for i, owner := range owners {
			if m.waitPods(owner, 1)[0].Process != first[i].Process {
				m.t.Errorf("the program of %s has had to start again", owner)
			}
		}
	})
}

// injector does what Istio's init container does for the pods that ask for a sidecar, and leaves the sidecars to the test.
type injector struct {
	apiServer, clusterProxy string

	mu       sync.Mutex
	spare    []*lan.Machine
	machines map[string]*lan.Machine
}

func (m *mesh) injectCapture() *injector {
	m.t.Helper()
	i := &injector{machines: map[string]*lan.Machine{}}
	var err error
	i.apiServer, err = network.Expose(m.t.Context(), cluster.Address)
	m.must(err)
	i.clusterProxy, err = network.Expose(m.t.Context(), cluster.Proxy.Address)
	m.must(err)
	for range 2 {
		machine := m.addPodMachine(m.bridge.Namespace)
		m.must(dataplane.Capture{}.Apply(m.ctx(), machine))
		i.spare = append(i.spare, machine)
	}
	cluster.Pods.SetPlugin(m.bridge.Namespace, i.attach)
	return i
}

func (i *injector) attach(pod *corev1.Pod) (*pods.Attachment, error) {
	if pod.Labels["sidecar.istio.io/inject"] != "true" {
		return nil, nil
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.spare) == 0 {
		return nil, fmt.Errorf("there is no machine left for %s", pod.Name)
	}
	machine := i.spare[0]
	i.spare = i.spare[1:]
	i.machines[pod.Name] = machine
	start := func(spec process.Spec) (*process.Process, error) {
		// As in a cluster, the program listens on every address, and dials the API server and Consul directly.
		spec.Env = append(spec.Env, "LISTEN_HOST=", "HTTP_PROXY=http://"+i.clusterProxy, "HTTPS_PROXY=", "NO_PROXY="+lan.Local.String())
		return machine.Start(spec)
	}
	return &pods.Attachment{IP: machine.Address.String(), APIServer: i.apiServer, Start: start}, nil
}

func (i *injector) machineOf(pod string) *lan.Machine {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.machines[pod]
}
