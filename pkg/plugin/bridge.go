package plugin

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

// bridge gives a source an IstioSink that lists it, and a Trigger that feeds that.
func bridge(ctx context.Context, a *app, c *cluster.Cluster, s *source, sinkName string) ([]target, error) {
	sink, verb, err := ensureSink(ctx, c, s, sinkName)
	if err != nil {
		return nil, err
	}
	sinkTarget := a.did(verb, target{c.Sinks.Resource, sink.Namespace, sink.Name})
	var subscription *trigger.Trigger
	err = retry.OnError(retry.DefaultRetry, apierrors.IsAlreadyExists, func() (err error) {
		subscription, verb, err = ensureTrigger(ctx, c, s, sink)
		return err
	})
	if err != nil {
		return nil, err
	}
	return []target{sinkTarget, a.did(verb, target{c.Triggers.Resource, subscription.Namespace, subscription.Name})}, nil
}

func ensureSink(ctx context.Context, c *cluster.Cluster, s *source, name string) (sink *sinks.IstioSink, verb string, err error) {
	sink = newSink(name, s)
	if err := c.Sinks.Create(ctx, sink); !apierrors.IsAlreadyExists(err) {
		return sink, "created", err
	}
	listed := sink.Spec.Sources[0]
	err = c.Sinks.Edit(ctx, s.Namespace, name, func(existing *sinks.IstioSink) {
		sink = existing
		verb = "unchanged"
		if !lists(sink, fullName(s)) {
			sink.Spec.Sources = append(sink.Spec.Sources, listed)
			verb = "updated"
		}
	})
	return sink, verb, err
}

func ensureTrigger(ctx context.Context, c *cluster.Cluster, s *source, sink *sinks.IstioSink) (_ *trigger.Trigger, verb string, err error) {
	wanted := trigger.New(firstOnBroker(ctx, c, s, sink), *s.Spec.Sink.Ref, sink)
	existing, err := c.Triggers.List(ctx, wanted.Namespace, "")
	if err != nil {
		return nil, "", err
	}
	// A second Trigger would deliver everything twice.
	for _, t := range existing {
		faults, unsure := trigger.Starvation([]*trigger.Trigger{t}, s, "any")
		if t.Feeds(wanted.Spec.Broker, sink) && len(faults) == 0 && !unsure {
			return t, "unchanged", nil
		}
	}
	wanted.Name = trigger.FreeName(wanted.Name, existing)
	return wanted, "created", c.Triggers.Create(ctx, wanted)
}

// firstOnBroker names the sink's first source that shares the Broker. A Trigger is named after it,
// so that commands that run at once ask for the same one.
func firstOnBroker(ctx context.Context, c *cluster.Cluster, s *source, sink *sinks.IstioSink) string {
	for _, listed := range sink.Spec.Sources {
		name := listed.In(sink.Namespace)
		other, err := c.Sources.Get(ctx, name.Namespace, name.Name)
		if err == nil && trigger.IsBroker(other.Spec.Sink.Ref) && brokerOf(other) == brokerOf(s) {
			return other.Name
		}
	}
	return s.Name
}

func brokerOf(s *source) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(s.Spec.Sink.Ref.Namespace, s.Namespace), Name: s.Spec.Sink.Ref.Name}
}

// newSink makes a sink with the default settings, beside the first of its sources.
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
