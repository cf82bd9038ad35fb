package clusterview

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/internal/registered"
)

// Summary is the little that a view needs of a Pod, a Service or a ServiceEntry. Caches hold it in the object's place.
type Summary struct {
	metav1.ObjectMeta
	Addresses []string
	// AmbientAccount is a pod's ServiceAccount, if it is in ambient mode.
	AmbientAccount string
	// IsIstiod means that a pod has istiod's label, and has or will have an address of its own.
	IsIstiod bool
	// Pod is nil unless it is a pod with an address.
	Pod      *Pod
	Selector map[string]string
	Hosts    []string
}

func summaryOf(object metav1.Object) *Summary {
	return &Summary{ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion()}}
}

// Summarize gives an informer's transform. It lets a summary through, as an informer may transform an object twice.
func Summarize[T metav1.Object](summaryOf func(T) *Summary) func(any) (any, error) {
	return func(cached any) (any, error) {
		if object, isWhole := cached.(T); isWhole {
			return summaryOf(object), nil
		}
		return cached, nil
	}
}

// SummarizePod gives no address to a pod that shares its node's, or that has ended and given its own back.
func SummarizePod(pod *corev1.Pod) *Summary {
	summary := summaryOf(pod)
	summary.Labels = pod.Labels
	summary.Pod = podOf(pod)
	if pod.Spec.HostNetwork || hasEnded(pod) {
		return summary
	}
	for _, address := range pod.Status.PodIPs {
		summary.Addresses = append(summary.Addresses, address.IP)
	}
	summary.IsIstiod = pod.Labels["app"] == "istiod"
	if istiomesh.IsAmbient(pod) {
		summary.AmbientAccount = pod.Namespace + "/" + cmp.Or(pod.Spec.ServiceAccountName, "default")
	}
	return summary
}

// Departed gives what is left of a pod that has had an address, and has ended.
func (s *Summary) Departed() *Summary {
	pod := *s.Pod
	pod.State = PodGone
	return &Summary{ObjectMeta: s.ObjectMeta, Pod: &pod}
}

// TrimPod gives a pod with only what SummarizePod reads.
func TrimPod(pod *corev1.Pod) corev1.Pod {
	trimmed := corev1.Pod{
		ObjectMeta: summaryOf(pod).ObjectMeta,
		Spec: corev1.PodSpec{
			HostNetwork: pod.Spec.HostNetwork, ServiceAccountName: pod.Spec.ServiceAccountName,
			Hostname: pod.Spec.Hostname, Subdomain: pod.Spec.Subdomain,
		},
		Status: corev1.PodStatus{Phase: pod.Status.Phase, PodIPs: pod.Status.PodIPs},
	}
	if istiomesh.IsAmbient(pod) {
		trimmed.Annotations = map[string]string{istiomesh.AnnotationRedirection: istiomesh.RedirectionEnabled}
	}
	trimmed.Labels = pod.Labels
	trimmed.DeletionTimestamp = pod.DeletionTimestamp
	if at := slices.IndexFunc(pod.Status.Conditions, isReady); at >= 0 {
		trimmed.Status.Conditions = []corev1.PodCondition{pod.Status.Conditions[at]}
	}
	return trimmed
}

// SummarizeService keeps its ClusterIPs and its selector.
func SummarizeService(service *corev1.Service) *Summary {
	summary := summaryOf(service)
	summary.Selector = service.Spec.Selector
	if service.Spec.ClusterIP != corev1.ClusterIPNone {
		summary.Addresses = service.Spec.ClusterIPs
	}
	return summary
}

// SummarizeServiceEntry keeps its hosts and its selector.
func SummarizeServiceEntry(entry *istio.ServiceEntry) *Summary {
	summary := summaryOf(entry)
	summary.Hosts = entry.Spec.Hosts
	summary.Selector = entry.Spec.WorkloadSelector.GetLabels()
	return summary
}

// Objects are those that a view is made from, in any order.
type Objects struct {
	Pods, Services, ServiceEntries []*Summary
	Namespaces                     []*corev1.Namespace
	// PodSelectors are those whose pods the view lists.
	PodSelectors []PodSelector
	// Mode is how Istio is installed.
	Mode istiomesh.Mode
	// IstioConfigMaps are those in IstioNamespace, which is istiod's.
	IstioNamespace  string
	IstioConfigMaps []*corev1.ConfigMap
}

// View also gives a view where some of Istio's settings can't be read. It then lacks those.
func (o Objects) View() (*View, error) {
	view := &View{
		ClusterIPs: map[string]string{}, AmbientPods: map[string]string{}, Pods: map[string][]*Pod{},
		Services: map[string][]string{}, Hosts: map[string][]string{}, Namespaces: map[string]Namespace{}, Istiods: map[string][]string{},
	}
	for _, namespace := range o.Namespaces {
		if namespace.Name == metav1.NamespaceSystem {
			view.Mesh.Cluster = registered.ClusterOf(namespace.UID)
		}
		if waypoint, isChosen := istiomesh.WaypointNamespace(namespace.Labels, namespace.Name); isChosen {
			view.Namespaces[namespace.Name] = Namespace{Waypoint: waypoint, WaypointName: namespace.Labels[istiomesh.LabelWaypoint]}
		}
	}
	inNamespace := map[string][]*Summary{}
	for _, pod := range sorted(o.Pods) {
		inNamespace[pod.Namespace] = append(inNamespace[pod.Namespace], pod)
		if pod.IsIstiod && pod.Namespace == o.IstioNamespace {
			view.Istiods[pod.Name] = pod.Addresses
		}
		for _, address := range pod.Addresses {
			if pod.AmbientAccount != "" {
				view.AmbientPods[address] = pod.AmbientAccount
			}
		}
	}
	for _, selector := range o.PodSelectors {
		var pods []*Pod
		for _, pod := range selector.Among(inNamespace[selector.Namespace]) {
			pods = append(pods, pod.Pod)
		}
		view.Pods[selector.String()] = pods
	}
	for _, service := range sorted(o.Services) {
		view.Services[service.Name] = append(view.Services[service.Name], service.Namespace)
		for _, address := range service.Addresses {
			view.ClusterIPs[address] = service.Namespace + "/" + service.Name
		}
		addSelector(view, "Service", service)
	}
	for _, entry := range sorted(o.ServiceEntries) {
		for _, host := range entry.Hosts {
			host = strings.TrimSuffix(strings.ToLower(host), ".")
			view.Hosts[host] = append(view.Hosts[host], entry.Namespace+"/"+entry.Name)
		}
		addSelector(view, "ServiceEntry", entry)
	}
	view.Mesh.HasAmbientPods = len(view.AmbientPods) > 0
	view.Mesh.HasOnlySidecars = o.Mode == istiomesh.SidecarsOnly && !view.Mesh.HasAmbientPods
	view.Mesh.OnlyIPv6 = o.hasAddress(netip.Addr.Is6) && !o.hasAddress(netip.Addr.Is4)
	var err error
	for _, configMap := range sorted(o.IstioConfigMaps) {
		if istiomesh.IsConfig(configMap) {
			err = errors.Join(err, o.addRevision(&view.Mesh, configMap))
		}
	}
	return view, err
}

func sorted[T metav1.Object](objects []T) []T {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
}

func addSelector(view *View, kind string, object *Summary) {
	if len(object.Selector) == 0 {
		return
	}
	namespace := view.Namespaces[object.Namespace]
	namespace.Selectors = append(namespace.Selectors, Selector{Owner: kind + " " + object.Name, Labels: object.Selector})
	view.Namespaces[object.Namespace] = namespace
}

func (o Objects) hasAddress(isOfFamily func(netip.Addr) bool) bool {
	for _, object := range slices.Concat(o.Services, o.Pods) {
		for _, text := range object.Addresses {
			address, err := netip.ParseAddr(text)
			if err == nil && isOfFamily(address) {
				return true
			}
		}
	}
	return false
}

// addRevision lets the first revision speak for the mesh, which is the default one if there is one.
func (o Objects) addRevision(mesh *Mesh, configMap *corev1.ConfigMap) error {
	config, err := istiomesh.ReadConfig(configMap)
	if err != nil {
		return fmt.Errorf("ConfigMap %s/%s: %w", configMap.Namespace, configMap.Name, err)
	}
	if mesh.TrustDomain == "" {
		mesh.TrustDomain = config.TrustDomain
	}
	if mesh.DefaultExportTo == nil {
		mesh.DefaultExportTo = config.DefaultServiceExportTo
	}
	for _, injector := range o.IstioConfigMaps {
		if injector.Name != istiomesh.InjectorName(configMap.Name) || !config.CapturesDNS() {
			continue
		}
		capture, err := istiomesh.ReadCapture(injector)
		if err != nil {
			return fmt.Errorf("ConfigMap %s/%s: %w", injector.Namespace, injector.Name, err)
		}
		mesh.Captures = append(mesh.Captures, capture)
	}
	return nil
}
