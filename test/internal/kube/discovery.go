package kube

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const discoveryTimeout = 30 * time.Second

func (c *Cluster) resourceOfObject(ctx context.Context, object *Object, namespace string) (dynamic.ResourceInterface, error) {
	gvk := object.GroupVersionKind()
	return c.resource(ctx, namespace, func() (*meta.RESTMapping, error) { return c.mapper.RESTMapping(gvk.GroupKind(), gvk.Version) })
}

func (c *Cluster) resourceOfKind(ctx context.Context, kind, namespace string) (dynamic.ResourceInterface, error) {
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
