// Package workload is what the reconcilers share: it builds and keeps up the objects that run
// a resource's pods, and reads what those pods report.
package workload

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/kmap"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// The labels of everything that the controller makes.
const (
	labelApp       = "app.kubernetes.io/name"
	labelComponent = "app.kubernetes.io/component"
	labelWorkload  = "consul.knative.dev/workload"
	app            = "eventing-consul"
)

// Workload describes the pods of one resource. Its methods are pure builders.
type Workload struct {
	Owner kmeta.OwnerRefable
	// Component is adapter, sink or registrar.
	Component string
	Image     string
	Pods      common.Pods

	// What the component needs beyond what all do.
	Env         []corev1.EnvVar
	Ports       []corev1.ContainerPort
	Mounts      []Mount
	Rules       []rbacv1.PolicyRule
	Annotations map[string]string
	// KillWhenFrozen has a pod that no longer answers killed within about 12 s, for the sake of clients that would
	// otherwise wait for it.
	KillWhenFrozen bool
}

// MountRoot is where a container's mounts go.
const MountRoot = "/var/run/eventing-consul"

// Mount is a read-only folder of the container's.
type Mount struct {
	Path   string
	Source corev1.VolumeSource
}

// SecretMount mounts a Secret. The pod starts without it, and can then say what is missing.
func SecretMount(path, secret string) Mount {
	return Mount{Path: path, Source: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret, Optional: new(true)}}}
}

// Name gives the name that the objects of a resource share. It suits a Service too.
func Name(kind, resource string) string {
	name := strings.ToLower(kind) + "-" + resource
	if plain := strings.ReplaceAll(name, ".", "-"); plain != name || len(name) > 52 {
		return fmt.Sprintf("%s-%.4x", strings.TrimRight(plain[:min(len(plain), 43)], "-"), sha256.Sum256([]byte(name)))
	}
	return name
}

// Name gives the name that the workload's objects share.
func (w Workload) Name() string {
	return Name(w.Owner.GetGroupVersionKind().Kind, w.Owner.GetObjectMeta().GetName())
}

// Selector picks the workload's pods.
func (w Workload) Selector() map[string]string {
	return map[string]string{labelApp: app, labelComponent: w.Component, labelWorkload: w.Name()}
}

func (w Workload) replicas() int32 { return ptr.Deref(w.Pods.Replicas, 2) }

// Meta is the metadata of one of the workload's objects.
func (w Workload) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: name, Namespace: w.Owner.GetObjectMeta().GetNamespace(), Labels: w.Selector(),
		OwnerReferences: []metav1.OwnerReference{*kmeta.NewControllerRef(w.Owner)},
	}
}

func (w Workload) serviceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: w.Meta(w.Name())}
}

// lease is made here, since the right to create one can't be limited to its name.
func (w Workload) lease() *coordinationv1.Lease {
	meta := w.Meta(w.Name())
	if w.replicas() == 0 {
		meta.Annotations = map[string]string{lease.StoppedAnnotation: "true"}
	}
	return &coordinationv1.Lease{ObjectMeta: meta}
}

func repairLease(have, want *coordinationv1.Lease) {
	delete(have.Annotations, lease.StoppedAnnotation)
	maps.Copy(have.Annotations, want.Annotations)
}

func (w Workload) role() *rbacv1.Role {
	return &rbacv1.Role{ObjectMeta: w.Meta(w.Name()), Rules: append([]rbacv1.PolicyRule{{
		APIGroups: []string{coordinationv1.GroupName}, Resources: []string{"leases"},
		ResourceNames: []string{w.Name()}, Verbs: []string{"get", "watch", "update"},
	}}, w.Rules...)}
}

func (w Workload) roleBinding() *rbacv1.RoleBinding {
	meta := w.Meta(w.Name())
	return &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: meta.Namespace, Name: meta.Name}},
	}
}

// SigningSecret names the Secret with a source's keys: the user's own, or else the one that the controller makes.
func SigningSecret(source string, own common.ObjectName) string {
	return cmp.Or(string(own), Name("ConsulSource", source)+"-signing")
}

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

func (w Workload) livenessProbe() *corev1.Probe {
	if !w.KillWhenFrozen {
		return probe(program.LivePath, 10)
	}
	quick := probe(program.LivePath, 2)
	quick.FailureThreshold = 4
	quick.TerminationGracePeriodSeconds = new(int64(2)) // A frozen process ignores SIGTERM.
	return quick
}

// Istio's keys that put a pod into the mesh, or keep it out.
const (
	keyInject          = "sidecar.istio.io/inject"
	labelRevision      = "istio.io/rev"
	labelDataplaneMode = "istio.io/dataplane-mode"
)

// meshLabels keep the pods out of the mesh, since they must work while it doesn't. The user's own labels replace them.
func (w Workload) meshLabels() map[string]string {
	labels := map[string]string{labelDataplaneMode: "none"}
	// These ask for a sidecar too, and the label would overrule them.
	_, annotated := w.Pods.Annotations[keyInject]
	_, hasRevision := w.Pods.Labels[labelRevision]
	if !annotated && !hasRevision {
		labels[keyInject] = "false"
	}
	return labels
}

// affinity prefers a node for each replica, unless the user spreads them. It does so for one replica too, so that scaling
// rolls nothing out. A spread constraint would replace the scheduler's default ones, which spread over zones.
func (w Workload) affinity() *corev1.Affinity {
	affinity := cmp.Or(w.Pods.Affinity.DeepCopy(), &corev1.Affinity{})
	if affinity.PodAntiAffinity != nil || len(w.Pods.TopologySpreadConstraints) > 0 {
		return w.Pods.Affinity
	}
	affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
		Weight:          100,
		PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: w.Selector()}},
	}}}
	return affinity
}

func (w Workload) budget() *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: w.Meta(w.Name()), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector:       &metav1.LabelSelector{MatchLabels: w.Selector()},
		MaxUnavailable: new(intstr.FromInt32(1)),
		// A pod that isn't Ready does no work, and must not hold a drain up.
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}}
}
