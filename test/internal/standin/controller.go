package standin

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const disclaimer = "served by the local stack's stand-in, not by Knative"

var (
	brokers  = schema.GroupVersionResource{Group: "eventing.knative.dev", Version: "v1", Resource: "brokers"}
	triggers = brokers.GroupVersion().WithResource("triggers")
)

// controller turns Broker and Trigger objects into routes, and writes their status.
type controller struct {
	cluster *kube.Cluster
	url     string
	routes  *atomic.Pointer[routes]
	listers map[schema.GroupVersionResource]cache.GenericLister
	changed chan struct{}
}

// statusWrite is a status that an object should have.
type statusWrite struct {
	resource schema.GroupVersionResource
	object   *kube.Object
	status   status
}

func newController(cluster *kube.Cluster, url string, routes *atomic.Pointer[routes]) *controller {
	return &controller{
		cluster: cluster,
		url:     url,
		routes:  routes,
		listers: map[schema.GroupVersionResource]cache.GenericLister{},
		changed: make(chan struct{}, 1),
	}
}

func (c *controller) run(ctx context.Context) {
	for {
		// Routes go first, so that whatever is Ready works.
		table, writes := c.plan(ctx)
		c.routes.Store(&table)
		var retry <-chan time.Time
		for _, write := range writes {
			if err := c.writeStatus(ctx, write); err != nil {
				retry = time.After(time.Second)
			}
		}
		select {
		case <-c.changed:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

func (c *controller) plan(ctx context.Context) (routes, []statusWrite) {
	table, deliveries := routes{}, map[types.NamespacedName]*delivery{}
	var writes []statusWrite
	for _, object := range c.list(ctx, brokers) {
		name := types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
		broker, err := kube.Into[resource](object)
		if err == nil {
			table[name], deliveries[name] = map[string]route{}, cmp.Or(broker.Spec.Delivery, &defaultDelivery)
		}
		status := newStatus(object, err)
		status.Address = &address{Name: "http", URL: c.url + "/" + name.String()}
		writes = append(writes, statusWrite{brokers, object, status})
	}
	for _, object := range c.list(ctx, triggers) {
		var r route
		trigger, err := kube.Into[resource](object)
		broker := types.NamespacedName{Namespace: object.GetNamespace(), Name: cmp.Or(trigger.Spec.Broker, "default")}
		if err == nil {
			r, err = c.route(ctx, broker.Namespace, trigger.Spec, deliveries[broker])
		}
		if err == nil {
			table[broker][object.GetName()] = r
		}
		status := newStatus(object, err)
		status.SubscriberURI = r.subscriber
		writes = append(writes, statusWrite{triggers, object, status})
	}
	return table, writes
}

func (c *controller) route(ctx context.Context, namespace string, trigger spec, inherited *delivery) (r route, err error) {
	if inherited == nil {
		return r, failure{"BrokerDoesNotExist", errors.New("the Broker does not exist")}
	}
	r.filter = eventfilter.OfTrigger(trigger.Filters, trigger.Filter.Attributes)
	if len(r.filter.Expressions()) > 0 {
		return r, errors.New("the stand-in knows no CESQL")
	}
	if r.subscriber, err = c.resolve(ctx, namespace, trigger.Subscriber); err != nil {
		return r, failure{"SubscriberNotResolved", err}
	}

	delivery := cmp.Or(trigger.Delivery, inherited)
	r.policy = policy{retries: delivery.Retry, linear: delivery.BackoffPolicy == "linear"}
	if delivery.DeadLetterSink != nil {
		if r.policy.deadLetter, err = c.resolve(ctx, namespace, *delivery.DeadLetterSink); err != nil {
			return r, failure{"DeadLetterSinkNotResolved", err}
		}
	}
	if r.policy.delay, err = parseDuration(delivery.BackoffDelay); err != nil {
		return r, err
	}
	r.policy.timeout, err = parseDuration(delivery.Timeout)
	return r, err
}

func (c *controller) writeStatus(ctx context.Context, write statusWrite) error {
	status, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&write.status)
	if err != nil || reflect.DeepEqual(write.object.Object["status"], status) {
		return err
	}
	object := write.object.DeepCopy()
	object.Object["status"] = status
	_, err = c.cluster.Dynamic.Resource(write.resource).Namespace(object.GetNamespace()).
		UpdateStatus(ctx, object, metav1.UpdateOptions{})
	return err
}

func (c *controller) list(ctx context.Context, resource schema.GroupVersionResource) []*kube.Object {
	cached, _ := c.lister(ctx, resource).List(labels.Everything()) // Reading a cache can't fail.
	objects := make([]*kube.Object, len(cached))
	for i, object := range cached {
		objects[i] = object.(*kube.Object)
	}
	return objects
}

// lister watches a resource from its first use on. Any change makes the controller plan again.
func (c *controller) lister(ctx context.Context, resource schema.GroupVersionResource) cache.GenericLister {
	if lister, ok := c.listers[resource]; ok {
		return lister
	}
	wake := func(any) {
		select {
		case c.changed <- struct{}{}:
		default:
		}
	}
	watch := dynamicinformer.NewFilteredDynamicInformer(c.cluster.Dynamic, resource, metav1.NamespaceAll, 0,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}, nil)
	// Adding a handler fails only on an informer that has stopped.
	_, _ = watch.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: wake, DeleteFunc: wake, UpdateFunc: func(_, object any) { wake(object) },
	})
	go watch.Informer().RunWithContext(ctx)
	c.listers[resource] = watch.Lister()
	return watch.Lister()
}
