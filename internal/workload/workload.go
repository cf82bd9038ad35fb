// Package workload is what the two reconcilers share: it builds and keeps up the objects that run
// a resource's pods, and reads what those pods report.
package workload

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/internal/lease"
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
	// Component is adapter or sink.
	Component string
	Image     string
	Pods      common.Pods

	// What the component needs beyond what both do.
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
