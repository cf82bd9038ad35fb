package workload

import (
	"encoding/json"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// annotationRevision holds a hash of the pod template, so that any change rolls out, a removed field too.
const annotationRevision = "consul.knative.dev/revision"

var defaultResources = corev1.ResourceRequirements{Requests: corev1.ResourceList{
	corev1.ResourceCPU:    resource.MustParse("50m"),
	corev1.ResourceMemory: resource.MustParse("128Mi"),
}}

// Env makes a variable whose value Kubernetes won't expand.
func Env(name, value string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, Value: strings.ReplaceAll(value, "$", "$$")}
}

// JSONEnv makes a variable whose value is JSON.
func JSONEnv[T any](name string, value T) (corev1.EnvVar, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return corev1.EnvVar{}, fmt.Errorf("encoding %s: %w", name, err)
	}
	return Env(name, string(encoded)), nil
}

func fieldEnv(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}

// probe spells out every number, or the API server's defaults would look like a hand edit.
func probe(path string, periodSeconds int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(program.ProbesPort)}},
		PeriodSeconds: periodSeconds, TimeoutSeconds: 2, SuccessThreshold: 1, FailureThreshold: 3,
	}
}

// repairDeployment leaves alone what the API server, a webhook or `kubectl rollout restart` has added to the template.
func repairDeployment(have, want *appsv1.Deployment) {
	have.Spec.Replicas = want.Spec.Replicas
	if have.Annotations[annotationRevision] != want.Annotations[annotationRevision] ||
		!equality.Semantic.DeepDerivative(want.Spec.Template, have.Spec.Template) {
		have.Spec.Template = want.Spec.Template
		metav1.SetMetaDataAnnotation(&have.ObjectMeta, annotationRevision, want.Annotations[annotationRevision])
	}
}
