package clusterview

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func parse[T corev1.Pod | corev1.Service | corev1.ConfigMap | corev1.Namespace | istio.ServiceEntry | View](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

const wantedView = `
clusterIPs: {10.96.0.5: shop/cart}
ambientPods: {10.0.0.1: shop/cart}
services: {cart: [other, shop]}
hosts: {web.service.consul: [old/web]}
namespaces:
  shop: {waypoint: edge, waypointName: w, selectors: [{owner: Service cart, labels: {app: cart}}]}
  old: {selectors: [{owner: ServiceEntry web, labels: {app: web}}]}
mesh: {trustDomain: corp, hasAmbientPods: true, captures: [{includeIPRanges: "*", excludeOutboundPorts: "3306"}]}
`

func TestView(t *testing.T) {
	const ambient = `metadata: {namespace: shop, annotations: {ambient.istio.io/redirection: enabled}}, `
	pod := func(text string) *Summary { return SummarizePod(new(TrimPod(parse[corev1.Pod](t, "{"+text+"}")))) }
	configMap := func(name, key, value string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{key: value}}
	}
	objects := Objects{
		Pods: []*Summary{
			pod(ambient + `spec: {serviceAccountName: cart}, status: {podIPs: [{ip: 10.0.0.1}]}`),
			pod(ambient + `status: {phase: Succeeded, podIPs: [{ip: 10.0.0.2}]}`),
			pod(ambient + `spec: {hostNetwork: true}, status: {podIPs: [{ip: 10.0.0.3}]}`),
			pod(`status: {podIPs: [{ip: 10.0.0.4}]}`),
		},
		Services: []*Summary{
			SummarizeService(parse[corev1.Service](t, `{metadata: {namespace: shop, name: cart}, spec: {clusterIPs: [10.96.0.5], selector: {app: cart}}}`)),
			SummarizeService(parse[corev1.Service](t, `{metadata: {namespace: other, name: cart}, spec: {clusterIP: None, clusterIPs: [None]}}`)),
		},
		ServiceEntries: []*Summary{
			SummarizeServiceEntry(parse[istio.ServiceEntry](t, `{metadata: {namespace: old, name: web}, spec: {hosts: [Web.service.consul.], workloadSelector: {labels: {app: web}}}}`)),
		},
		Namespaces: []*corev1.Namespace{parse[corev1.Namespace](t, `metadata: {name: shop, labels: {istio.io/use-waypoint: w, istio.io/use-waypoint-namespace: edge}}`)},
		IstioConfigMaps: []*corev1.ConfigMap{
			configMap("istio", "mesh", `trustDomain: corp`),
			configMap("istio-sidecar-injector", "values", `{"global": {"proxy": {"includeIPRanges": "10.0.0.0/8"}}}`),
			configMap("istio-next", "mesh", `defaultConfig: {proxyMetadata: {ISTIO_META_DNS_CAPTURE: "true"}}`),
			configMap("istio-sidecar-injector-next", "values", `{"global": {"proxy": {"excludeOutboundPorts": "3306"}}}`),
			configMap("istio-broken", "mesh", `trustDomain: [`),
		},
	}
	view, err := objects.View()
	if err == nil || !strings.Contains(err.Error(), "istio-broken") {
		t.Errorf("the error is %v, want one that names the broken ConfigMap", err)
	}
	encoded, err := view.Encode()
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := Decode(&corev1.ConfigMap{BinaryData: encoded})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(parse[View](t, wantedView), decoded); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, err := Decode(&corev1.ConfigMap{}); err == nil {
		t.Error("an empty ConfigMap passes for an empty cluster")
	}
}

func TestOnlyIPv6(t *testing.T) {
	for pod, want := range map[string]bool{"fd00::2": true, "10.0.0.1": false} {
		view, err := Objects{Services: []*Summary{{Addresses: []string{"fd00::1"}}}, Pods: []*Summary{{Addresses: []string{pod}}}}.View()
		if err != nil || view.Mesh.OnlyIPv6 != want {
			t.Errorf("with a pod at %s, OnlyIPv6 is %t, and the error %v", pod, view.Mesh.OnlyIPv6, err)
		}
	}
}
