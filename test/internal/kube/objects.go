package kube

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/yaml"
)

var applyOptions = metav1.ApplyOptions{FieldManager: "local-stack", Force: true}

// Ref names an object. Kind is written as for kubectl: "consulsource", or "broker.eventing.knative.dev".
type Ref struct{ Kind, Namespace, Name string }

func (r Ref) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

// Apply applies objects on the server, in order. Those without a namespace go into the given one.
func (c *Cluster) Apply(ctx context.Context, namespace string, objects ...*Object) error {
	for _, object := range objects {
		resource, err := c.resourceOfObject(ctx, object, cmp.Or(object.GetNamespace(), namespace))
		if err == nil {
			_, err = resource.Apply(ctx, object.GetName(), object, applyOptions)
		}
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// ApplyUnordered is Apply for objects that don't depend on each other, several at a time.
func (c *Cluster) ApplyUnordered(ctx context.Context, namespace string, objects ...*Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, object := range objects {
		group.Go(func() error { return c.Apply(ctx, namespace, object) })
	}
	return group.Wait()
}

// DryRun asks whether an object could be applied in a namespace, whichever it names. An unknown field is an error.
func (c *Cluster) DryRun(ctx context.Context, namespace string, object *Object) error {
	resource, err := c.resourceOfObject(ctx, object, namespace)
	if err != nil {
		return err
	}
	object = object.DeepCopy()
	object.SetNamespace("")
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	options := applyOptions.ToPatchOptions()
	options.DryRun, options.FieldValidation = []string{metav1.DryRunAll}, metav1.FieldValidationStrict
	_, err = resource.Patch(ctx, object.GetName(), types.ApplyPatchType, body, options)
	return err
}

// ApplyNamespace makes sure that a namespace exists.
func (c *Cluster) ApplyNamespace(ctx context.Context, name string) error {
	_, err := c.Client.CoreV1().Namespaces().Apply(ctx, applycorev1.Namespace(name), applyOptions)
	return err
}

// ApplySecret creates a Secret or replaces its data. One with the key tls.key gets the TLS type.
func (c *Cluster) ApplySecret(ctx context.Context, namespace, name string, data map[string][]byte) error {
	secret := applycorev1.Secret(name, namespace).WithData(data)
	if _, ok := data[corev1.TLSPrivateKeyKey]; ok {
		secret.WithType(corev1.SecretTypeTLS)
	}
	_, err := c.Client.CoreV1().Secrets(namespace).Apply(ctx, secret, applyOptions)
	return err
}

// Get reads an object.
func (c *Cluster) Get(ctx context.Context, ref Ref) (*Object, error) {
	resource, err := c.resourceOfKind(ctx, ref.Kind, ref.Namespace)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, ref.Name, metav1.GetOptions{})
}

// List reads all objects of a kind in a namespace.
func (c *Cluster) List(ctx context.Context, kind, namespace string) ([]Object, error) {
	resource, err := c.resourceOfKind(ctx, kind, namespace)
	if err != nil {
		return nil, err
	}
	list, err := resource.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// Patch changes an object by a merge patch that is written in YAML.
func (c *Cluster) Patch(ctx context.Context, ref Ref, patch string) error {
	resource, err := c.resourceOfKind(ctx, ref.Kind, ref.Namespace)
	if err != nil {
		return err
	}
	change, err := yaml.YAMLToJSON([]byte(patch))
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err = resource.Patch(ctx, ref.Name, types.MergePatchType, change, options)
	return err
}

// Delete deletes an object, and doesn't wait for its finalizers.
func (c *Cluster) Delete(ctx context.Context, ref Ref) error {
	resource, err := c.resourceOfKind(ctx, ref.Kind, ref.Namespace)
	if err != nil {
		return err
	}
	return resource.Delete(ctx, ref.Name, metav1.DeleteOptions{})
}
