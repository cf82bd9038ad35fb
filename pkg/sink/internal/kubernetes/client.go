package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"k8s.io/client-go/tools/record"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sinksclient "github.com/eventingconsul/eventing-consul/pkg/client/clientset/versioned/typed/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	fieldManager = "eventing-consul"
	writeTimeout = 10 * time.Second
)

var kinds = []output.Kind{output.ServiceEntry, output.WorkloadEntry}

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

// NewEventRecorder makes one that works until the context ends. It is given object references.
func (c Client) NewEventRecorder(ctx context.Context) record.EventRecorder {
	// By default, an object's Events are merged from the tenth on and dropped from the 25th, though each is of another host.
	byMessage := func(event *corev1.Event) string { return fmt.Sprint(event.InvolvedObject.UID, event.Message) }
	broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{
		KeyFunc:     func(event *corev1.Event) (string, string) { return byMessage(event), "" },
		SpamKeyFunc: byMessage, QPS: 1,
	}))
	broadcaster.StartRecordingToSink(&coreclient.EventSinkImpl{Interface: c.apis.core.Events(metav1.NamespaceAll)})
	return broadcaster.NewRecorder(nil, corev1.EventSource{Component: fieldManager})
}

// List gives the namespace's ServiceEntries and WorkloadEntries.
func (c Client) List(ctx context.Context) (output.Listing, error) {
	listing := output.Listing{Namespace: c.namespace, Versions: map[output.Kind]string{}}
	for _, kind := range kinds {
		source, _ := c.entries(kind, "")
		list, _, err := pager.New(source.ListWithContext).List(ctx, metav1.ListOptions{})
		if err != nil {
			return output.Listing{}, entriesError(kind, err)
		}
		listing.Versions[kind] = list.(metav1.ListInterface).GetResourceVersion()
		err = meta.EachListItem(list, func(item runtime.Object) error {
			listing.Objects = append(listing.Objects, item.(output.Object))
			return nil
		})
		if err != nil {
			return output.Listing{}, entriesError(kind, err)
		}
	}
	return listing, nil
}

// read gives an entry, or nil where it is gone. It lists, which is all that a sink may do.
func (c Client) read(ctx context.Context, key output.Key) (object output.Object, err error) {
	source, _ := c.entries(key.Kind, byName(key.Name))
	list, err := source.ListWithContext(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, entriesError(key.Kind, err)
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object = item.(output.Object)
		return nil
	})
	return object, err
}

// WatchSink watches one IstioSink until the context ends.
func (c Client) WatchSink(ctx context.Context, name string, handler Handler) {
	runReflector(ctx, listWatch(c.apis.sinks.IstioSinks(c.namespace), byName(name)), &sinks.IstioSink{}, &reflectorStore{Handler: handler})
}

// WatchConfigMap watches one ConfigMap until the context ends.
func (c Client) WatchConfigMap(ctx context.Context, name string, handler Handler) {
	runReflector(ctx, listWatch(c.apis.core.ConfigMaps(c.namespace), byName(name)), &corev1.ConfigMap{}, &reflectorStore{Handler: handler})
}

// WatchClaims watches the namespace's ServiceClaims until the context ends.
func (c Client) WatchClaims(ctx context.Context, handler Handler) {
	runReflector(ctx, listWatch(c.apis.sinks.ServiceClaims(c.namespace), ""), &sinks.ServiceClaim{}, &reflectorStore{Handler: handler})
}

// watchEntries watches one kind of entries until the context ends, beginning where a list ended.
func (c Client) watchEntries(ctx context.Context, kind output.Kind, from string, handler Handler) {
	source, example := c.entries(kind, "")
	runReflector(ctx, source, example, &reflectorStore{Handler: handler, resumeFrom: from})
}

func (c Client) entries(kind output.Kind, selector string) (source *cache.ListWatch, example output.Object) {
	if kind == output.ServiceEntry {
		return listWatch(c.serviceEntries, selector), &istio.ServiceEntry{}
	}
	return listWatch(c.workloadEntries, selector), &istio.WorkloadEntry{}
}

type entryClient[T output.Object] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
	Delete(context.Context, string, metav1.DeleteOptions) error
}

func (c Client) write(ctx context.Context, w Write) (output.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if w.Key.Kind == output.ServiceEntry {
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
func entriesError(kind output.Kind, err error) error {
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
