package stack

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// Apply applies objects like Cluster.Apply, and fills in what Knative's webhook would.
func (s *Stack) Apply(ctx context.Context, namespace string, objects ...*kube.Object) error {
	if s.knativeDir != "" {
		for _, object := range objects {
			if err := knative.Default(object); err != nil {
				return err
			}
		}
	}
	return s.Cluster.Apply(ctx, namespace, objects...)
}

// ApplyYAML applies a manifest, with the merge patches made to each of its objects first.
func (s *Stack) ApplyYAML(ctx context.Context, namespace, manifest string, patches ...string) error {
	objects, err := kube.Parse(manifest)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := kube.Merge(object, patches...); err != nil {
			return err
		}
	}
	return s.Apply(ctx, namespace, objects...)
}

// URL waits until an addressable object has an address, and returns it. Proxy.Client can reach it.
func (s *Stack) URL(ctx context.Context, ref kube.Ref) (url string, err error) {
	err = poll.Until(ctx, func() error {
		object, err := s.Get(ctx, ref)
		if err != nil {
			return err
		}
		if url, _, _ = unstructured.NestedString(object.Object, "status", "address", "url"); url == "" {
			return fmt.Errorf("%s has no address", ref)
		}
		return nil
	})
	return url, err
}
