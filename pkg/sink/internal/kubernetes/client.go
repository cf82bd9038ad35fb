package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sinksclient "github.com/eventingconsul/eventing-consul/pkg/client/clientset/versioned/typed/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	fieldManager = "eventing-consul"
	writeTimeout = 10 * time.Second
)

// Client is the API server, within one namespace.
type Client struct {
	apis            apis
	namespace       string
	serviceEntries  istioclient.ServiceEntryInterface
	workloadEntries istioclient.WorkloadEntryInterface
}

type apis struct {
	entries istioclient.NetworkingV1Interface
	sinks   sinksclient.SinksV1alpha1Interface
	core    coreclient.CoreV1Interface
}

// NewClient makes the clients of the sink's namespace.
func NewClient(config *rest.Config, namespace string) (Client, error) {
	entries, entriesErr := istioclient.NewForConfig(config)
	sinks, sinksErr := sinksclient.NewForConfig(config)
	core, coreErr := coreclient.NewForConfig(config)
	if err := errors.Join(entriesErr, sinksErr, coreErr); err != nil {
		return Client{}, fmt.Errorf("making the API clients: %w", err)
	}
	return Client{apis: apis{entries, sinks, core}}.In(namespace), nil
}

// In gives the client of another namespace.
func (c Client) In(namespace string) Client {
	return Client{c.apis, namespace, c.apis.entries.ServiceEntries(namespace), c.apis.entries.WorkloadEntries(namespace)}
}

// UpdateClaimStatus fails with a conflict unless the claim is the latest version.
func (c Client) UpdateClaimStatus(ctx context.Context, claim *sinks.ServiceClaim) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err := c.apis.sinks.ServiceClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{FieldManager: fieldManager})
	return err
}

type entryClient[T output.Object] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
	Delete(context.Context, string, metav1.DeleteOptions) error
}

func (c Client) write(ctx context.Context, w Write) (output.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if w.Key.Kind == ServiceEntry {
		return writeTo[*istio.ServiceEntry](ctx, c.serviceEntries, w)
	}
	return writeTo[*istio.WorkloadEntry](ctx, c.workloadEntries, w)
}

func writeTo[T output.Object](ctx context.Context, client entryClient[T], w Write) (output.Object, error) {
	if w.Verb == Delete {
		preconditions := &metav1.Preconditions{UID: &w.UID, ResourceVersion: &w.ResourceVersion}
		return nil, client.Delete(ctx, w.Key.Name, metav1.DeleteOptions{Preconditions: preconditions})
	}
	if w.Verb == Create {
		return client.Create(ctx, w.Object.(T), metav1.CreateOptions{FieldManager: fieldManager})
	}
	if host, ok := w.Object.(*istio.ServiceEntry); ok && len(host.Spec.Endpoints) > 0 {
		// Each change rewrites this object. One empty entry ends its field tracking, a fifth of the API server's work.
		host.ManagedFields = []metav1.ManagedFieldsEntry{{}}
	}
	return client.Update(ctx, w.Object.(T), metav1.UpdateOptions{FieldManager: fieldManager})
}

var errNoIstio = errors.New("install Istio's CRDs, 1.22 or later")

// entriesError names the cause of a failed list or watch.
func entriesError(kind Kind, err error) error {
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("the cluster has no %s in networking.istio.io/v1: %w", kind, errNoIstio)
	}
	return err
}

// ConditionOf gives the condition that tells of an error of this package's.
func ConditionOf(err error) lease.Condition {
	if errors.Is(err, errNoIstio) {
		return lease.NewCondition("IstioNotInstalled", err)
	}
	if errors.Is(err, errWritesRefused) {
		return lease.NewCondition("WritesRefused", err)
	}
	return lease.NewCondition("APIServerError", err)
}
