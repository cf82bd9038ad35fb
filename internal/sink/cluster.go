package sink

import (
	"context"
	"errors"
	"fmt"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
	sinksclient "github.com/eventingconsul/eventing-consul/pkg/client/clientset/versioned/typed/sinks/v1alpha1"
)

const (
	fieldManager = "eventing-consul"
	writeTimeout = 10 * time.Second
)

// cluster is the API server, within the sink's namespace.
type cluster struct {
	serviceEntries  istioclient.ServiceEntryInterface
	workloadEntries istioclient.WorkloadEntryInterface
	sinks           sinksclient.IstioSinkInterface
}

func newCluster(config *rest.Config, namespace string) (cluster, error) {
	entries, entriesErr := istioclient.NewForConfig(config)
	sinks, sinksErr := sinksclient.NewForConfig(config)
	if err := errors.Join(entriesErr, sinksErr); err != nil {
		return cluster{}, fmt.Errorf("making the API clients: %w", err)
	}
	return cluster{entries.ServiceEntries(namespace), entries.WorkloadEntries(namespace), sinks.IstioSinks(namespace)}, nil
}

type writer[T mirror.Object] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
	Delete(context.Context, string, metav1.DeleteOptions) error
}

func (c cluster) write(ctx context.Context, w mirror.Write) (mirror.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if w.Key.Kind == mirror.ServiceEntry {
		return writeTo[*istio.ServiceEntry](ctx, c.serviceEntries, w)
	}
	return writeTo[*istio.WorkloadEntry](ctx, c.workloadEntries, w)
}

func writeTo[T mirror.Object](ctx context.Context, client writer[T], w mirror.Write) (mirror.Object, error) {
	if w.Verb == mirror.Delete {
		preconditions := &metav1.Preconditions{UID: &w.UID, ResourceVersion: &w.ResourceVersion}
		return nil, client.Delete(ctx, w.Key.Name, metav1.DeleteOptions{Preconditions: preconditions})
	}
	if w.Verb == mirror.Create {
		return client.Create(ctx, w.Object.(T), metav1.CreateOptions{FieldManager: fieldManager})
	}
	if host, ok := w.Object.(*istio.ServiceEntry); ok && len(host.Spec.Endpoints) > 0 {
		// Each change rewrites this object. One empty entry ends its field tracking, a fifth of the API server's work.
		host.ManagedFields = []metav1.ManagedFieldsEntry{{}}
	}
	return client.Update(ctx, w.Object.(T), metav1.UpdateOptions{FieldManager: fieldManager})
}
