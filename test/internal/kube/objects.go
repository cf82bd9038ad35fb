package kube

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const discoveryTimeout = 30 * time.Second

var applyOptions = metav1.ApplyOptions{FieldManager: "local-stack", Force: true}

// Ref names an object. Kind is written as for kubectl: "consulsource", or "broker.eventing.knative.dev".
type Ref struct{ Kind, Namespace, Name string }

func (r Ref) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

// Apply applies objects on the server, in order. Those without a namespace go into the given one.
func (c *Cluster) Apply(ctx context.Context, namespace string, objects ...*Object) error {
	for _, object := range objects {
		gvk := object.GroupVersionKind()
		resource, err := c.resource(ctx, cmp.Or(object.GetNamespace(), namespace), func() (*meta.RESTMapping, error) {
			return c.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
		})
		if err == nil {
			_, err = resource.Apply(ctx, object.GetName(), object, applyOptions)
		}
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", gvk.Kind, object.GetName(), err)
		}
	}
	return nil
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
	resource, err := c.resourceOf(ctx, ref.Kind, ref.Namespace)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, ref.Name, metav1.GetOptions{})
}

// List reads all objects of a kind in a namespace.
func (c *Cluster) List(ctx context.Context, kind, namespace string) ([]Object, error) {
	resource, err := c.resourceOf(ctx, kind, namespace)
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
	resource, err := c.resourceOf(ctx, ref.Kind, ref.Namespace)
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
	resource, err := c.resourceOf(ctx, ref.Kind, ref.Namespace)
	if err != nil {
		return err
	}
	return resource.Delete(ctx, ref.Name, metav1.DeleteOptions{})
}

// Kubectl runs kubectl as the administrator and returns all that it printed.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	path, err := tools.Kubectl.Path(ctx)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = tools.Root(), []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + c.dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), err
}

func (c *Cluster) resourceOf(ctx context.Context, kind, namespace string) (dynamic.ResourceInterface, error) {
	return c.resource(ctx, namespace, func() (*meta.RESTMapping, error) {
		gvk, err := c.mapper.KindFor(schema.ParseGroupResource(strings.ToLower(kind)).WithVersion(""))
		if err != nil {
			return nil, err
		}
		return c.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	})
}

// resource retries the look-up, as a new CRD takes a moment to appear in discovery.
func (c *Cluster) resource(ctx context.Context, namespace string, find func() (*meta.RESTMapping, error)) (dynamic.ResourceInterface, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	var mapping *meta.RESTMapping
	err := poll.Until(ctx, func() (err error) {
		if mapping, err = find(); err != nil {
			c.mapper.Reset()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	return c.Dynamic.Resource(mapping.Resource).Namespace(namespace), nil
}
