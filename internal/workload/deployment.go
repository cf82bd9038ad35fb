package workload

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// annotationRevision holds a hash of the pod template, so that any change rolls out, a removed field too.
const annotationRevision = "consul.knative.dev/revision"

var defaultResources = corev1.ResourceRequirements{Requests: corev1.ResourceList{
	corev1.ResourceCPU:    resource.MustParse("50m"),
	corev1.ResourceMemory: resource.MustParse("128Mi"),
}}

// Deployment builds the Deployment, with further variables for its container.
func (w Workload) Deployment(telemetry []corev1.EnvVar) (*appsv1.Deployment, error) {
	template := w.podTemplate(telemetry)
	encoded, err := json.Marshal(template)
	if err != nil {
		return nil, fmt.Errorf("encoding the pod template: %w", err)
	}
	revision := fmt.Sprintf("%.8x", sha256.Sum256(encoded))
	container := &template.Spec.Containers[0]
	container.Env = append(container.Env, Env(program.EnvRevision, revision))

	meta := w.Meta(w.Name())
	meta.Annotations = map[string]string{annotationRevision: revision}
	return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Replicas: new(w.replicas()),
		Selector: &metav1.LabelSelector{MatchLabels: w.Selector()},
		Template: template,
	}}, nil
}

func (w Workload) podTemplate(telemetry []corev1.EnvVar) corev1.PodTemplateSpec {
	owner := w.Owner.GetObjectMeta()
	container := corev1.Container{
		Name:  w.Component,
		Image: w.Image,
		Env: slices.Concat([]corev1.EnvVar{
			Env(program.EnvNamespace, owner.GetNamespace()), Env(program.EnvName, owner.GetName()), Env(program.EnvLease, w.Name()),
			fieldEnv(program.EnvPodName, "metadata.name"), fieldEnv(program.EnvPodIP, "status.podIP"),
		}, w.Env, telemetry),
		Ports: append([]corev1.ContainerPort{
			{Name: "probes", ContainerPort: program.ProbesPort}, {Name: "metrics", ContainerPort: program.MetricsPort},
		}, w.Ports...),
		Resources:                *cmp.Or(w.Pods.Resources, &defaultResources),
		LivenessProbe:            w.livenessProbe(),
		ReadinessProbe:           probe(program.ReadyPath, 2),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			RunAsNonRoot:             new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	var volumes []corev1.Volume
	for i, mount := range w.Mounts {
		name := fmt.Sprintf("mount-%d", i)
		volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: mount.Source})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: mount.Path, ReadOnly: true})
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      kmap.Union(w.meshLabels(), w.Pods.Labels, w.Selector()),
			Annotations: kmap.Union(w.Pods.Annotations, w.Annotations),
		},
		Spec: corev1.PodSpec{
			Containers:                []corev1.Container{container},
			Volumes:                   volumes,
			ServiceAccountName:        w.Name(),
			EnableServiceLinks:        new(false), // A Service named consul would bring CONSUL_* variables.
			NodeSelector:              w.Pods.NodeSelector,
			Tolerations:               w.Pods.Tolerations,
			Affinity:                  w.affinity(),
			TopologySpreadConstraints: w.Pods.TopologySpreadConstraints,
			PriorityClassName:         w.Pods.PriorityClassName,
			ImagePullSecrets:          w.Pods.ImagePullSecrets,
		},
	}
}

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

func (w Workload) livenessProbe() *corev1.Probe {
	if !w.KillWhenFrozen {
		return probe(program.LivePath, 10)
	}
	quick := probe(program.LivePath, 2)
	quick.FailureThreshold = 4
	quick.TerminationGracePeriodSeconds = new(int64(2)) // A frozen process ignores SIGTERM.
	return quick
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
