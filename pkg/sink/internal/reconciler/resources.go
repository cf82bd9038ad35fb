package reconciler

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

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
func newWorkload(sink *sinks.IstioSink, image string, listed []listedSource) workload.Workload {
	w := workload.Workload{
		Owner: sink, Component: component, Image: image, Pods: sink.Spec.Pods,
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: program.EventsPort}},
		Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{"networking.istio.io"}, Resources: []string{"serviceentries", "workloadentries"},
			Verbs: []string{"list", "watch", "create", "update", "delete"},
		}, {
			APIGroups: []string{sinks.SchemeGroupVersion.Group}, Resources: []string{"istiosinks"},
			ResourceNames: []string{sink.Name}, Verbs: []string{"list", "watch"},
		}},
	}
	folders := map[string]string{}
	for i, source := range listed {
		if source.signingSecret != "" {
			folder := fmt.Sprintf("%s/keys/%02d", workload.MountRoot, i)
			folders[source.name.String()], w.Mounts = folder, append(w.Mounts, workload.SecretMount(folder, source.signingSecret))
		}
	}
	encoded, _ := json.Marshal(folders) // Strings always encode.
	w.Env = []corev1.EnvVar{workload.Env(program.EnvSourceKeys, string(encoded))}
	return w
}

func newService(w workload.Workload) *corev1.Service {
	return &corev1.Service{ObjectMeta: w.Meta(w.Name()), Spec: corev1.ServiceSpec{
		Selector: w.Selector(),
		Ports:    []corev1.ServicePort{{Name: "http", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromInt32(program.EventsPort)}},
	}}
}
