// Package trigger knows as much of Knative's Triggers as the bridge needs, and judges their filters. It is pure.
package trigger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// APIVersion is that of Brokers and Triggers.
const APIVersion = "eventing.knative.dev/v1"

// Trigger subscribes something to a Broker.
type Trigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   Spec          `json:"spec"`
	Status duckv1.Status `json:"status,omitzero"`
}

// Spec is a Trigger's spec. Where it has Filters, Knative ignores its Filter.
type Spec struct {
	Broker string `json:"broker"`
	Filter struct {
		Attributes map[string]string `json:"attributes,omitempty"`
	} `json:"filter,omitzero"`
	Filters    []eventfilter.Filter `json:"filters,omitempty"`
	Subscriber duckv1.Destination   `json:"subscriber"`
	Delivery   Delivery             `json:"delivery,omitzero"`
}

func (s Spec) filter() eventfilter.Filter {
	return eventfilter.OfTrigger(s.Filters, s.Filter.Attributes)
}

// Delivery says how a Broker retries an event.
type Delivery struct {
	Retry         int32  `json:"retry"`
	BackoffPolicy string `json:"backoffPolicy,omitempty"`
	BackoffDelay  string `json:"backoffDelay,omitempty"`
}

// IsBroker reports whether a reference is to a Broker.
func IsBroker(ref *duckv1.KReference) bool {
	return ref != nil && ref.Kind == "Broker" && strings.HasPrefix(ref.APIVersion, "eventing.knative.dev/")
}

// New makes the Trigger that feeds a sink with a source's events.
func New(source string, broker duckv1.KReference, sink *sinks.IstioSink) *Trigger {
	t := &Trigger{
		TypeMeta: metav1.TypeMeta{APIVersion: APIVersion, Kind: "Trigger"},
		ObjectMeta: metav1.ObjectMeta{
			Name: kmeta.ChildName(source+"-to-", sink.Name), Namespace: cmp.Or(broker.Namespace, sink.Namespace),
			// Knative's controller finds Triggers by this, and only its webhook would add it.
			Labels: map[string]string{"eventing.knative.dev/broker": broker.Name},
		},
		Spec: Spec{
			Broker:     broker.Name,
			Filters:    []eventfilter.Filter{{Prefix: map[string]string{"type": events.TypePrefix}}},
			Subscriber: duckv1.Destination{Ref: &duckv1.KReference{APIVersion: sinks.SchemeGroupVersion.String(), Kind: "IstioSink", Name: sink.Name}},
			// The source repeats itself anyway, and a Broker's ten retries would keep new events from a sink that has recovered.
			Delivery: Delivery{Retry: 3, BackoffPolicy: "exponential", BackoffDelay: "PT0.2S"},
		},
	}
	if t.Namespace != sink.Namespace {
		t.Spec.Subscriber.Ref.Namespace = sink.Namespace
	}
	return t
}

// FreeName numbers a name that one of the Triggers has, as when bridges in two namespaces share a Broker.
func FreeName(name string, existing []*Trigger) string {
	free := name
	for number := 2; slices.ContainsFunc(existing, func(t *Trigger) bool { return t.Name == free }); number++ {
		free = kmeta.ChildName(name, "-"+strconv.Itoa(number))
	}
	return free
}

// Feeds reports whether the Trigger delivers from that Broker to that sink.
func (t *Trigger) Feeds(broker string, sink *sinks.IstioSink) bool {
	return cmp.Or(t.Spec.Broker, "default") == broker && Reaches(t.Spec.Subscriber, t.Namespace, sink)
}

// Reaches reports whether a destination, as written in a namespace, is the sink.
func Reaches(to duckv1.Destination, namespace string, sink *sinks.IstioSink) bool {
	if ref := to.Ref; ref != nil {
		return ref.Kind == "IstioSink" && ref.Name == sink.Name && cmp.Or(ref.Namespace, namespace) == sink.Namespace
	}
	address := sink.Status.Address
	return to.URI != nil && address != nil && address.URL != nil && to.URI.Host == address.URL.Host
}
