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
)

// Summary is the little that a view needs of a Pod, a Service or a ServiceEntry. Caches hold it in the object's place.
type Summary struct {
	metav1.ObjectMeta
	Addresses []string
	// AmbientAccount is a pod's ServiceAccount, if it is in ambient mode.
	AmbientAccount string
	// IsIstiod means that a pod has istiod's label, and has or will have an address of its own.
	IsIstiod bool
	Selector map[string]string
	Hosts    []string
}

func summaryOf(object metav1.Object) *Summary {
	return &Summary{ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion()}}
}

// SummarizePod gives no address to a pod that shares its node's, or that has ended and given its own back.
func SummarizePod(pod *corev1.Pod) *Summary {
	summary := summaryOf(pod)
	if pod.Spec.HostNetwork || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return summary
	}
	for _, address := range pod.Status.PodIPs {
		summary.Addresses = append(summary.Addresses, address.IP)
	}
	summary.IsIstiod = isIstiod(pod)
	if istiomesh.IsAmbient(pod) {
		summary.AmbientAccount = pod.Namespace + "/" + cmp.Or(pod.Spec.ServiceAccountName, "default")
	}
	return summary
}

func isIstiod(pod *corev1.Pod) bool { return pod.Labels["app"] == "istiod" }

// TrimPod gives a pod with only what SummarizePod reads.
func TrimPod(pod *corev1.Pod) corev1.Pod {
	trimmed := corev1.Pod{
		ObjectMeta: summaryOf(pod).ObjectMeta,
		Spec:       corev1.PodSpec{HostNetwork: pod.Spec.HostNetwork, ServiceAccountName: pod.Spec.ServiceAccountName},
		Status:     corev1.PodStatus{Phase: pod.Status.Phase, PodIPs: pod.Status.PodIPs},
	}
	if istiomesh.IsAmbient(pod) {
		trimmed.Annotations = map[string]string{istiomesh.AnnotationRedirection: istiomesh.RedirectionEnabled}
	}
	if isIstiod(pod) {
		trimmed.Labels = pod.Labels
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
	// IstioConfigMaps are those in IstioNamespace, which is istiod's.
	IstioNamespace  string
	IstioConfigMaps []*corev1.ConfigMap
}

// View also gives a view where some of Istio's settings can't be read. It then lacks those.
func (o Objects) View() (*View, error) {
	view := &View{
		ClusterIPs: map[string]string{}, AmbientPods: map[string]string{},
		Services: map[string][]string{}, Hosts: map[string][]string{}, Namespaces: map[string]Namespace{}, Istiods: map[string][]string{},
	}
	for _, namespace := range o.Namespaces {
		if waypoint, isChosen := istiomesh.WaypointNamespace(namespace.Labels, namespace.Name); isChosen {
			view.Namespaces[namespace.Name] = Namespace{Waypoint: waypoint, WaypointName: namespace.Labels[istiomesh.LabelWaypoint]}
		}
	}
	for _, pod := range sorted(o.Pods) {
		if pod.IsIstiod && pod.Namespace == o.IstioNamespace {
			view.Istiods[pod.Name] = pod.Addresses
		}
		for _, address := range pod.Addresses {
			if pod.AmbientAccount != "" {
				view.AmbientPods[address] = pod.AmbientAccount
			}
		}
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
	return slices.SortedFunc(slices.Values(objects), func(a, b T) int {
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
