package cli

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
	"github.com/eventingconsul/eventing-consul/internal/cli/trigger"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// path is the objects that events pass on their way to one sink.
type path struct {
	*explainer
	sink *sinks.IstioSink
	hops terminal.Table
}

// followPath prints the way from each listed source to the sink, and gives the sources that exist.
func (e *explainer) followPath(ctx context.Context, sink *sinks.IstioSink, service string) (feeding []*source) {
	p := &path{explainer: e, sink: sink}
	for _, listed := range sink.Spec.Sources {
		name := listed.In(sink.Namespace)
		s, err := e.Sources.Get(ctx, name.Namespace, name.Name)
		if err != nil {
			p.unread("ConsulSource", e.nameOf(name.Namespace, name.Name), err)
			continue
		}
		feeding = append(feeding, s)
		p.hop("ConsulSource", s.ObjectMeta, s.Status.Status)
		switch {
		case trigger.IsBroker(s.Spec.Sink.Ref):
			p.throughBroker(ctx, s, service)
		case !trigger.Reaches(s.Spec.Sink, s.Namespace, sink):
			e.note("ConsulSource %s sends to %s, and the way from there is not followed.", e.nameOf(s.Namespace, s.Name), formatSink(s.Spec.Sink))
		}
	}
	p.hop("IstioSink", sink.ObjectMeta, sink.Status.Status)
	e.checkIstiods(sink)
	for _, heard := range sink.Status.Sources {
		if heard.State == sinks.SourceSilent {
			e.find("IstioSink %s gets no listings from %s.", sink.Name, heard.Name)
		}
		if heard.HeldRemovals > 0 {
			e.note("IstioSink %s holds back %d removals from %s.", sink.Name, heard.HeldRemovals, heard.Name)
		}
	}
	p.hops.Section(e.Out, "Path", "KIND", "NAME", "READY", "REASON")
	return feeding
}

func (p *path) throughBroker(ctx context.Context, s *source, service string) {
	at := brokerOf(s)
	namespace, name := at.Namespace, at.Name
	if broker, err := p.Brokers.Get(ctx, namespace, name); err != nil {
		p.unread("Broker", p.nameOf(namespace, name), err)
	} else {
		p.hop("Broker", broker.ObjectMeta, broker.Status)
	}
	triggers, err := p.Triggers.List(ctx, namespace, "")
	if err != nil {
		p.unread("Trigger", p.nameOf(namespace, "*"), err)
		return
	}
	triggers = slices.DeleteFunc(triggers, func(t *trigger.Trigger) bool { return !t.Feeds(name, p.sink) })
	if len(triggers) == 0 {
		p.add("Trigger", "-", "Missing", "")
		p.find("No Trigger of Broker %s has IstioSink %s as its subscriber.", p.nameOf(namespace, name), p.sink.Name)
		return
	}
	var names []string
	for _, t := range triggers {
		p.hop("Trigger", t.ObjectMeta, t.Status)
		names = append(names, p.nameOf(t.Namespace, t.Name))
	}
	faults, unsure := trigger.Starvation(triggers, s, service)
	for _, fault := range faults {
		p.find("Trigger %s starves the sink of events from %s: %s.", join(names), p.nameOf(s.Namespace, s.Name), fault)
	}
	if unsure {
		p.note("Trigger %s has a CESQL filter, which is not evaluated. It must pass catalog.listed and all service events.", join(names))
	}
}

func (p *path) hop(kind string, meta metav1.ObjectMeta, status duckv1.Status) {
	name := p.nameOf(meta.Namespace, meta.Name)
	ready, why := cluster.Readiness(meta.Generation, status)
	if ready {
		p.add(kind, name, "True", why)
		return
	}
	p.add(kind, name, "False", why)
	p.find("%s %s is not Ready: %s", kind, name, why)
}

func (p *path) unread(kind, name string, err error) {
	if apierrors.IsNotFound(err) {
		p.add(kind, name, "Missing", "")
		p.find("%s %s doesn't exist.", kind, name)
		return
	}
	p.add(kind, name, "Unknown", "")
	p.note("%s %s can't be read: %v", kind, name, err)
}

// add lists a Broker or a Trigger once, however many sources share it.
func (p *path) add(row ...string) {
	if !slices.ContainsFunc(p.hops, func(other []string) bool { return slices.Equal(row, other) }) {
		p.hops.Add(row...)
	}
}
