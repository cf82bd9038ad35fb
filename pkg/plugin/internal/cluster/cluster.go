// Package cluster reads and writes the few kinds that the plugin deals with, through one dynamic client.
package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

const fieldManager = "kn-source-consul"

// Cluster is an API server, and the namespace that the user means.
type Cluster struct {
	Namespace string

	Sources         Kind[sources.ConsulSource]
	Sinks           Kind[sinks.IstioSink]
	Claims          Kind[sinks.ServiceClaim]
	Brokers         Kind[duckv1.KResource]
	Triggers        Kind[trigger.Trigger]
	Secrets         Kind[corev1.Secret]
	ConfigMaps      Kind[corev1.ConfigMap]
	Pods            Kind[corev1.Pod]
	Namespaces      Kind[corev1.Namespace]
	ServiceEntries  Kind[istio.ServiceEntry]
	WorkloadEntries Kind[istio.WorkloadEntry]
}

// New makes no request.
func New(client dynamic.Interface, namespace string) *Cluster {
	eventing := schema.FromAPIVersionAndKind(trigger.APIVersion, "").GroupVersion()
	at := func(version schema.GroupVersion, kind, plural string) Resource {
		return Resource{Name: kind, client: client.Resource(version.WithResource(plural))}
	}
	c := &Cluster{Namespace: namespace}
	c.Sources.Resource = at(sources.SchemeGroupVersion, "ConsulSource", "consulsources")
	c.Sinks.Resource = at(sinks.SchemeGroupVersion, "IstioSink", "istiosinks")
	c.Claims.Resource = at(sinks.SchemeGroupVersion, "ServiceClaim", "serviceclaims")
	c.Brokers.Resource = at(eventing, "Broker", "brokers")
	c.Triggers.Resource = at(eventing, "Trigger", "triggers")
	c.Secrets.Resource = at(corev1.SchemeGroupVersion, "Secret", "secrets")
	c.ConfigMaps.Resource = at(corev1.SchemeGroupVersion, "ConfigMap", "configmaps")
	c.Pods.Resource = at(corev1.SchemeGroupVersion, "Pod", "pods")
	c.Namespaces.Resource = at(corev1.SchemeGroupVersion, "Namespace", "namespaces")
	c.ServiceEntries.Resource = at(istio.SchemeGroupVersion, "ServiceEntry", "serviceentries")
	c.WorkloadEntries.Resource = at(istio.SchemeGroupVersion, "WorkloadEntry", "workloadentries")
	return c
}

// Resource is one kind of object, whatever its Go type.
type Resource struct {
	// Name is the kind's name.
	Name   string
	client dynamic.NamespaceableResourceInterface
}

// Kind is a Resource whose objects are read as T.
type Kind[T any] struct{ Resource }

// GetRaw reads an object with all its fields, known here or not.
func (r Resource) GetRaw(ctx context.Context, namespace, name string) (*unstructured.Unstructured, error) {
	object, err := r.client.Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	return object, r.clarify(err, namespace)
}

// ListRaw is List with all fields, known here or not.
func (r Resource) ListRaw(ctx context.Context, namespace, selector string) (*unstructured.UnstructuredList, error) {
	list, err := r.client.Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	return list, r.clarify(err, namespace)
}

// Delete deletes an object.
func (r Resource) Delete(ctx context.Context, namespace, name string) error {
	return r.clarify(r.client.Namespace(namespace).Delete(ctx, name, metav1.DeleteOptions{}), namespace)
}

// Get reads an object.
func (k Kind[T]) Get(ctx context.Context, namespace, name string) (*T, error) {
	object, err := k.GetRaw(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	return convert[T](object)
}

// List reads the objects that match a label selector. An empty namespace is all of them.
func (k Kind[T]) List(ctx context.Context, namespace, selector string) ([]*T, error) {
	list, err := k.ListRaw(ctx, namespace, selector)
	if err != nil {
		return nil, err
	}
	objects := make([]*T, len(list.Items))
	for i := range list.Items {
		if objects[i], err = convert[T](&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Create creates an object in the namespace that it names.
func (k Kind[T]) Create(ctx context.Context, object *T) error {
	raw, err := convert[unstructured.Unstructured](object)
	if err != nil {
		return err
	}
	_, err = k.client.Namespace(raw.GetNamespace()).Create(ctx, raw, metav1.CreateOptions{FieldManager: fieldManager})
	return k.clarify(err, raw.GetNamespace())
}

// Edit sends only what the edit changes, so fields that this version doesn't know stay as they are.
// Where someone else writes in between, it reads the object and calls edit again.
func (k Kind[T]) Edit(ctx context.Context, namespace, name string, edit func(*T)) error {
	return retry.RetryOnConflict(conflictBackoff, func() error {
		raw, err := k.GetRaw(ctx, namespace, name)
		if err != nil {
			return err
		}
		patch, err := patchOf(raw, edit)
		if err != nil {
			return err
		}
		_, err = k.client.Namespace(namespace).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		return k.clarify(err, namespace)
	})
}

var conflictBackoff = wait.Backoff{Steps: 20, Duration: 20 * time.Millisecond, Jitter: 4}

// patchOf ties the patch to the version that was read. A merge patch replaces whole lists,
// and would drop what someone else has added to one since.
func patchOf[T any](raw *unstructured.Unstructured, edit func(*T)) ([]byte, error) {
	object, err := convert[T](raw)
	if err != nil {
		return nil, err
	}
	before, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	edit(object)
	after, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	changes, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergeMergePatches(changes, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, raw.GetResourceVersion()))
}

// clarify tells a missing kind from a missing object, since the API server answers 404 for both.
func (r Resource) clarify(err error, namespace string) error {
	switch {
	case !apierrors.IsNotFound(err), strings.HasPrefix(err.Error(), "namespaces "):
		return err
	case apierrors.IsUnexpectedServerError(err), strings.HasPrefix(err.Error(), "the server could not find"):
		return fmt.Errorf("the kind %s is not installed in this cluster", r.Name)
	}
	return fmt.Errorf("%w in namespace %q", err, namespace)
}

// convert goes through JSON, as Istio's types decode themselves.
func convert[To, From any](from *From) (*To, error) {
	data, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	to := new(To)
	return to, json.Unmarshal(data, to)
}
