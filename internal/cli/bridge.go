package cli

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/trigger"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// bridge gives a source an IstioSink that lists it, and a Trigger that feeds that.
func (a *app) bridge(ctx context.Context, c *cluster.Cluster, s *source, sinkName string) ([]target, error) {
	sink, verb := newSink(sinkName, s), "created"
	err := c.Sinks.Create(ctx, sink)
	if apierrors.IsAlreadyExists(err) {
		listed := sink.Spec.Sources[0]
		err = c.Sinks.Edit(ctx, s.Namespace, sinkName, func(existing *sinks.IstioSink) {
			if sink, verb = existing, "unchanged"; !lists(sink, fullName(s)) {
				sink.Spec.Sources, verb = append(sink.Spec.Sources, listed), "updated"
			}
		})
	}
	if err != nil {
		return nil, err
	}
	made := []target{a.did(verb, target{c.Sinks.Resource, sink.Namespace, sink.Name})}

	wanted := trigger.New(s.Name, *s.Spec.Sink.Ref, sink)
	existing, err := c.Triggers.List(ctx, wanted.Namespace, "")
	if err != nil {
		return nil, err
	}
	// A second Trigger would deliver everything twice.
	for _, t := range existing {
		if faults, unsure := trigger.Starvation([]*trigger.Trigger{t}, s, "any"); t.Feeds(wanted.Spec.Broker, sink) && len(faults) == 0 && !unsure {
			return append(made, a.did("unchanged", target{c.Triggers.Resource, t.Namespace, t.Name})), nil
		}
	}
	if err := c.Triggers.Create(ctx, wanted); err != nil {
		return nil, err
	}
	return append(made, a.did("created", target{c.Triggers.Resource, wanted.Namespace, wanted.Name})), nil
}

// newSink makes a sink with default settings, beside the first of its sources.
func newSink(name string, of ...*source) *sinks.IstioSink {
	sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: of[0].Namespace}}
	sink.SetGroupVersionKind(sink.GetGroupVersionKind())
	for _, s := range of {
		listed := sinks.Source{Name: common.ObjectName(s.Name)}
		if s.Namespace != sink.Namespace {
			listed.Namespace = s.Namespace
		}
		sink.Spec.Sources = append(sink.Spec.Sources, listed)
	}
	return sink
}

func lists(sink *sinks.IstioSink, source string) bool {
	return slices.ContainsFunc(sink.Spec.Sources, func(listed sinks.Source) bool { return listed.In(sink.Namespace).String() == source })
}

func fullName(s *source) string { return s.Namespace + "/" + s.Name }
