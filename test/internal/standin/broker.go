// Package standin is a stand-in for Knative's channel-based Broker. It obeys Broker and Trigger
// objects, and can lose, repeat and reorder events. It routes no replies, and knows no CESQL, TLS or OIDC.
package standin

import (
	"context"
	_ "embed"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	"github.com/eventingconsul/eventing-consul/test/internal/clusterproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const (
	namespace = "knative-eventing"
	service   = "stand-in-broker"
)

//go:embed manifest.yaml
var manifest string

// Broker serves all the Brokers of a cluster.
type Broker struct {
	ctx    context.Context
	client *http.Client
	routes atomic.Pointer[routes]
	faults sync.Map // A namespace to its *injector.
}

// routes holds each Broker's ready Triggers, by name.
type routes map[types.NamespacedName]map[string]route

type route struct {
	filter     eventfilter.Filter
	subscriber string
	policy     policy
}

// Start installs the stand-in's CRDs and serves until ctx ends.
func Start(ctx context.Context, cluster *kube.Cluster, proxy *clusterproxy.Proxy) (*Broker, error) {
	objects, err := kube.Parse(manifest)
	if err != nil {
		return nil, err
	}
	if err := cluster.Apply(ctx, "", objects...); err != nil {
		return nil, err
	}
	if err := cluster.ApplyNamespace(ctx, namespace); err != nil {
		return nil, err
	}
	b := &Broker{ctx: ctx, client: proxy.Client}
	b.routes.Store(&routes{})
	url, err := proxy.Expose(ctx, namespace, service, b)
	if err != nil {
		return nil, err
	}
	go newController(cluster, url, &b.routes).run(ctx)
	return b, nil
}

// ServeHTTP answers only after every Trigger has been served, retries included, as Knative does.
func (b *Broker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var broker types.NamespacedName
	broker.Namespace, broker.Name, _ = strings.Cut(strings.Trim(r.URL.Path, "/"), "/")
	triggers, ok := (*b.routes.Load())[broker]
	if !ok {
		http.Error(w, "no such Broker", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	event, err := newEvent(r.Header, body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	var deliveries sync.WaitGroup
	var failed atomic.Bool
	for name, route := range triggers {
		if event.passes(route.filter) {
			deliveries.Go(func() {
				if !b.disturb(broker.Namespace, func() bool { return b.deliver(broker, name, event) }) {
					failed.Store(true)
				}
			})
		}
	}
	deliveries.Wait()
	if failed.Load() {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
