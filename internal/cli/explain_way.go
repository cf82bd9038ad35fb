package cli

import (
	"context"

	"github.com/eventingconsul/eventing-consul/internal/cli/trigger"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// way is how a source's events pass its Broker, if it has one.
type way struct {
	source *source
	// own are the Triggers that feed one sink, and others those that feed further IstioSinks.
	own, others []*trigger.Trigger
}

func (e *explainer) wayOf(ctx context.Context, s *source, sink *sinks.IstioSink) (w way, _ error) {
	if w.source = s; !trigger.IsBroker(s.Spec.Sink.Ref) {
		return w, nil
	}
	broker := brokerOf(s)
	triggers, err := e.Triggers.List(ctx, broker.Namespace, "")
	for _, t := range triggers {
		if t.Feeds(broker.Name, sink) {
			w.own = append(w.own, t)
		} else if t.FeedsASink(broker.Name, e.sinks) {
			w.others = append(w.others, t)
		}
	}
	return w, err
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
