//go:build knative

// These need more of Knative than a Broker. `make` sets the tag where KNATIVE_DIR is set.

package e2e

import (
	"context"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestKnativeMakesEventTypes(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	f.applySourceAlone("consul", "spec: {keys: [{prefix: /}], nodes: {}, checks: {}, events: {}}")
	f.eventually(func(ctx context.Context) error {
		// Any version but the stored one would need Knative's webhook.
		stored := schema.GroupVersionResource{Group: "eventing.knative.dev", Version: "v1beta2", Resource: "eventtypes"}
		all, err := f.stack.Dynamic.Resource(stored).Namespace(f.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		described := sets.New[string]()
		for _, eventType := range all.Items {
			spec, _, _ := unstructured.NestedMap(eventType.Object, "spec")
			if spec["description"] != nil && spec["schema"] != nil && spec["source"] == events.Source(f.Namespace, "consul") {
				described.Insert(fmt.Sprint(spec["type"]))
			}
		}
		if described.Len() != 12 {
			return fmt.Errorf("of %d EventTypes, those with a source, a schema and a description are %v, want 12", len(all.Items), sets.List(described))
		}
		return nil
	})
}

func TestChannelAsSink(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{source: "spec: {sink: {ref: {apiVersion: messaging.knative.dev/v1, kind: Channel, name: changes}}}"})
	f.apply(`
apiVersion: messaging.knative.dev/v1
kind: Channel
metadata: {name: changes}
---
apiVersion: messaging.knative.dev/v1
kind: Subscription
metadata: {name: istio}
spec:
  channel: {apiVersion: messaging.knative.dev/v1, kind: Channel, name: changes}
  subscriber: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio, namespace: ` + f.Namespace + `}}
`)
	f.applyBridge()
	f.waitReady(f.Source(), f.Sink(), f.ref("subscription", "istio"))
	web := instance("web", 1)
	f.register(web)
	f.waitEndpoints("web", web)
	if strays := f.events.Events(); len(strays) > 0 {
		t.Errorf("%d events went through the Broker", len(strays))
	}
}
