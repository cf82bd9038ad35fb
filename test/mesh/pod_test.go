//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/eventingconsul/eventing-consul/test/internal/dataplane"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

// virtualIPs is the sink's default range.
var virtualIPs = netip.MustParsePrefix("241.0.0.0/8")

// mode is how a pod takes part in the mesh.
type mode string

const (
	withDNSCapture mode = "DNSCapture"
	noDNSCapture   mode = "NoDNSCapture"
	ambient        mode = "Ambient"
	gateway        mode = "Gateway"
)

// podSpec is what a test chooses of a pod. The mode is enough.
type podSpec struct {
	mode      mode
	namespace string
	labels    map[string]string
	capture   dataplane.Capture
}

// pod is a machine with a proxy, and the Pod by which istiod knows it.
type pod struct {
	podSpec
	*lan.Machine
	mesh  *mesh
	proxy *dataplane.Proxy
	// tookToStart is how long the proxy took to be ready.
	tookToStart time.Duration
}

// addCallers starts a pod in each of these modes. Without a ztunnel, it leaves ambient mode out.
func (m *mesh) addCallers(modes ...mode) (callers []*pod) {
	m.t.Helper()
	for _, mode := range modes {
		if mode != ambient || hasZtunnel {
			callers = append(callers, m.addPod(podSpec{mode: mode}))
		}
	}
	return callers
}

// addMeshCallers starts a pod in each mode whose calls to any port of a host go through the mesh.
func (m *mesh) addMeshCallers() []*pod {
	m.t.Helper()
	if m.overMCP {
		return m.addCallers(withDNSCapture)
	}
	return m.addCallers(withDNSCapture, ambient)
}

func (m *mesh) addPod(spec podSpec) *pod {
	m.t.Helper()
	if spec.namespace == "" {
		spec.namespace = m.apps
	}
	p := &pod{podSpec: spec, mesh: m, Machine: m.addPodMachine(spec.namespace)}
	p.capture.DNS = p.mode == withDNSCapture || p.mode == ambient
	p.create()
	if p.mode != gateway {
		m.must(p.capture.Apply(m.ctx(), p.Machine))
	}
	workload := m.workload(p.Machine, p.namespace, p.podName())
	workload.Labels = p.labels
	began := time.Now()
	var err error
	switch p.mode {
	case ambient:
		p.proxy, err = dataplane.StartZtunnel(m.ctx(), workload)
	case gateway:
		p.proxy, err = dataplane.StartGateway(m.ctx(), workload)
	default:
		p.proxy, err = dataplane.StartSidecar(m.ctx(), workload, p.capture.DNS)
	}
	m.must(err)
	p.tookToStart = time.Since(began)
	m.beforeEnd = append(m.beforeEnd, p.wantNoRejection)
	m.pods = append(m.pods, p)
	return p
}

func (m *mesh) addPodMachine(namespace string) *lan.Machine {
	m.t.Helper()
	return m.addMachine(lan.MachineOptions{Range: lan.Pods, Search: []string{namespace + ".svc.cluster.local", "svc.cluster.local", "cluster.local"}})
}

// workload gives a machine the identity of a namespace's default ServiceAccount.
func (m *mesh) workload(machine *lan.Machine, namespace, name string) dataplane.Workload {
	m.t.Helper()
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: []string{"istio-ca"}}}
	token, err := cluster.Client.CoreV1().ServiceAccounts(namespace).CreateToken(m.ctx(), "default", request, metav1.CreateOptions{})
	m.must(err)
	return dataplane.Workload{Machine: machine, Namespace: namespace, Name: name, ServiceAccount: "default", Token: token.Status.Token, Istiod: m.proxies}
}

func (p *pod) podName() string { return strings.TrimSuffix(p.Name, ".example") }

func (p *pod) String() string { return fmt.Sprintf("%s (%s)", p.podName(), p.mode) }

// create writes the Pod as Istio's injection or its CNI plugin leaves it, and as its kubelet reports it.
func (p *pod) create() {
	m := p.mesh
	m.t.Helper()
	object := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: p.podName(), Labels: p.labels},
		Spec: corev1.PodSpec{
			NodeName:                      "lan",
			TerminationGracePeriodSeconds: ptr.To[int64](0),
			Containers:                    []corev1.Container{{Name: "app", Image: "app"}},
		},
	}
	if p.mode == ambient {
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, "ambient.istio.io/redirection", "enabled")
	} else {
		metav1.SetMetaDataLabel(&object.ObjectMeta, "security.istio.io/tlsMode", "istio")
	}
	pods := cluster.Client.CoreV1().Pods(p.namespace)
	object, err := pods.Create(m.ctx(), object, metav1.CreateOptions{})
	m.must(err)
	object.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		PodIP:      p.Address.String(),
		PodIPs:     []corev1.PodIP{{IP: p.Address.String()}},
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	_, err = pods.UpdateStatus(m.ctx(), object, metav1.UpdateOptions{})
	m.must(err)
}

// getsHosts holds where the pod's proxy listens for the bridge's hosts. istiod gives ztunnel none that came by MCP.
func (p *pod) getsHosts() bool {
	return p.mode != gateway && (p.mode != ambient || !p.mesh.overMCP)
}

// serves fails until the pod's proxy listens for a marker's host, and answers for its name if it captures DNS.
func (p *pod) serves(ctx context.Context, host string) error {
	if err := p.proxy.Serves(ctx, host); err != nil || !p.capture.DNS {
		return err
	}
	address, err := p.Resolve(ctx, host)
	if err == nil && address == network.Address {
		return fmt.Errorf("%s still gets Consul's answer for %s", p, host)
	}
	return err
}

func (p *pod) resolvesInMesh(ctx context.Context, host string, want bool) error {
	address, err := p.Resolve(ctx, host)
	if err == nil && virtualIPs.Contains(address) != want {
		return fmt.Errorf("for %s, %s is %s, want a virtual IP: %t", p, host, address, want)
	}
	return err
}

// wantNoRejection fails the test if the proxy has refused any configuration, since it then keeps an old one.
func (p *pod) wantNoRejection() {
	rejections, err := p.proxy.Rejections()
	if err != nil || len(rejections) > 0 {
		p.mesh.t.Errorf("the proxy of %s has refused configuration: %q %v", p, rejections, err)
	}
}
