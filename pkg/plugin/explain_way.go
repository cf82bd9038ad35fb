package plugin

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

// way is how a source's events pass its Broker, if it has one.
type way struct {
	source *source
	// own are the Triggers that feed one sink, and others those that feed further IstioSinks.
	own, others []*trigger.Trigger
}

func wayOf(ctx context.Context, e *explainer, s *source, sink *sinks.IstioSink) (w way, _ error) {
	w.source = s
	if !trigger.IsBroker(s.Spec.Sink.Ref) {
		return w, nil
	}
	broker := brokerOf(s)
	triggers, err := e.Triggers.List(ctx, broker.Namespace, "")
	for _, t := range triggers {
		if t.Feeds(broker.Name, sink) {
			w.own = append(w.own, t)
		} else if feedsAnother(ctx, e, t, broker.Name, s) {
			w.others = append(w.others, t)
		}
	}
	return w, err
}

// feedsAnother reports whether a Trigger delivers to an IstioSink that obeys the source. One that can't be read is taken to.
func feedsAnother(ctx context.Context, e *explainer, t *trigger.Trigger, broker string, s *source) bool {
	obeys := func(sink *sinks.IstioSink) bool { return t.Feeds(broker, sink) && lists(sink, fullName(s)) }
	ref := t.Spec.Subscriber.Ref
	if ref == nil || ref.Kind != "IstioSink" || cmp.Or(ref.Namespace, t.Namespace) == e.Namespace {
		return slices.ContainsFunc(e.sinks, obeys)
	}
	sink, err := e.Sinks.Get(ctx, cmp.Or(ref.Namespace, t.Namespace), ref.Name)
	if err != nil {
		return !apierrors.IsNotFound(err) && cmp.Or(t.Spec.Broker, "default") == broker
	}
	return obeys(sink)
}

// takenBy names the Trigger that gives a service to another sink, where this one's give it none of its events.
func (w way) takenBy(service string) string {
	if len(w.own) == 0 || len(w.others) == 0 || !trigger.Withholds(w.own, w.source, service) {
		return ""
	}
	for _, t := range w.others {
		if !trigger.Withholds([]*trigger.Trigger{t}, w.source, service) {
			return t.Name
		}
	}
	return ""
}
