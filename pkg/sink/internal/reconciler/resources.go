package reconciler

import (
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
	"knative.dev/pkg/network"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// listedSource is a source on a sink's list.
type listedSource struct {
	name types.NamespacedName
	// signingSecret is empty where the keys are out of the sink's reach.
	signingSecret string
	missing       bool
}

// newWorkload gives the pods no mapping. They watch their IstioSink, so a new one applies with no restart.
func newWorkload(sink *sinks.IstioSink, image string, listed []listedSource) (workload.Workload, error) {
	w := workload.Workload{
		Owner: sink, Component: component, Image: image, Pods: sink.Spec.Pods,
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: program.EventsPort}, {Name: "https", ContainerPort: program.EventsTLSPort}},
		Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{"networking.istio.io"}, Resources: []string{"serviceentries", "workloadentries"},
			Verbs: []string{"list", "watch", "create", "update", "delete"},
		}, {
			APIGroups: []string{corev1.GroupName}, Resources: []string{"events"}, Verbs: []string{"create", "patch"},
		}, {
			APIGroups: []string{sinks.SchemeGroupVersion.Group}, Resources: []string{"istiosinks"},
			ResourceNames: []string{sink.Name}, Verbs: []string{"list", "watch"},
		}},
	}
	w.Rules = append(w.Rules, rbacv1.PolicyRule{
		APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"},
		ResourceNames: []string{ingressSecret(w)}, Verbs: []string{"list", "watch"},
	}, rbacv1.PolicyRule{
		APIGroups: []string{corev1.GroupName}, Resources: []string{"configmaps"},
		ResourceNames: []string{clusterview.ConfigMapName(w.Name())}, Verbs: []string{"list", "watch"},
	})
	folders := map[string]string{}
	for i, source := range listed {
		if source.signingSecret != "" {
			folder := fmt.Sprintf("%s/keys/%02d", workload.MountRoot, i)
			folders[source.name.String()] = folder
			w.Mounts = append(w.Mounts, workload.SecretMount(folder, source.signingSecret))
		}
	}
	keys, err := workload.JSONEnv(program.EnvSourceKeys, folders)
	w.Env = []corev1.EnvVar{keys, workload.Env(program.EnvIngressSecret, ingressSecret(w))}
	return w, err
}

func ingressSecret(w workload.Workload) string { return w.Name() + "-ingress" }

// newService keeps port 80 under strict encryption, so that a sender there is told why, and doesn't time out.
func newService(w workload.Workload, flags features) *corev1.Service {
	ports := []corev1.ServicePort{{Name: "http", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromInt32(program.EventsPort)}}
	if flags.encryption != disabled {
		ports = append(ports, corev1.ServicePort{Name: "https", Protocol: corev1.ProtocolTCP, Port: 443, TargetPort: intstr.FromString("https")})
	}
	return &corev1.Service{ObjectMeta: w.Meta(w.Name()), Spec: corev1.ServiceSpec{Selector: w.Selector(), Ports: ports}}
}

func repairService(have, want *corev1.Service) {
	have.Spec.Selector = want.Spec.Selector
	have.Spec.Ports = want.Spec.Ports
}

// serviceHosts gives the Service's names, the full one first.
func serviceHosts(w workload.Workload) []string {
	namespace := w.Owner.GetObjectMeta().GetNamespace()
	return []string{network.GetServiceHostname(w.Name(), namespace), w.Name() + "." + namespace + ".svc"}
}

// newAddresses follows Knative's own addressables. A sender that knows of the list takes its first address.
func newAddresses(sink *sinks.IstioSink, flags features, host, caCerts string) duckv1.AddressStatus {
	plain := duckv1.Addressable{Name: new("http"), URL: apis.HTTP(host)}
	secure := duckv1.Addressable{Name: new("https"), URL: apis.HTTPS(host), CACerts: &caCerts}
	if flags.oidc {
		plain.Audience = new(audienceOf(sink))
		secure.Audience = new(audienceOf(sink))
	}
	switch flags.encryption {
	case strict:
		return duckv1.AddressStatus{Address: &secure, Addresses: []duckv1.Addressable{secure}}
	case permissive:
		return duckv1.AddressStatus{Address: &plain, Addresses: []duckv1.Addressable{secure, plain}}
	default:
		return duckv1.AddressStatus{Address: &plain, Addresses: []duckv1.Addressable{plain}}
	}
}

func audienceOf(sink *sinks.IstioSink) string {
	kind := sink.GetGroupVersionKind()
	return strings.ToLower(path.Join(kind.Group, kind.Kind, sink.Namespace, sink.Name))
}

func nameOf(sink *sinks.IstioSink) types.NamespacedName {
	return types.NamespacedName{Namespace: sink.Namespace, Name: sink.Name}
}
