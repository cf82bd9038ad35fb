package plugin

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/reasons"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

var pathHeader = []string{"KIND", "NAME", "READY", "REASON"}

// path is the objects that events pass on their way to one sink.
type path struct {
	*explainer
	parts []part
	// restated are the findings and notes that only repeat what a part has.
	restated []string
}

func (p *path) print() {
	var table terminal.Table
	for _, one := range p.parts {
		table.Add(one.Kind, one.Name, one.Ready, one.why)
	}
	table.Section(p.Out, "Path", pathHeader...)
}

// restate runs checks that go only by what a part has.
func (p *path) restate(check func()) {
	findings := len(p.findings)
	notes := len(p.notes)
	check()
	p.restated = slices.Concat(p.restated, p.findings[findings:], p.notes[notes:])
}

// followPath prints the way of one service's events.
func followPath(ctx context.Context, e *explainer, m *mesh) (feeding []*source, diverted int) {
	p := &path{explainer: e}
	feeding, diverted = p.follow(ctx, m)
	p.print()
	return feeding, diverted
}

// follow goes from each listed source to the sink, for one service or for none in particular. It gives the sources that
// exist, and how many of them send the service to another sink instead.
func (p *path) follow(ctx context.Context, m *mesh) (feeding []*source, diverted int) {
	e := p.explainer
	sink := m.sink
	for _, listed := range sink.Spec.Sources {
		name := listed.In(sink.Namespace)
		s, err := e.Sources.Get(ctx, name.Namespace, name.Name)
		if err != nil {
			p.unread("ConsulSource", e.nameOf(name.Namespace, name.Name), err)
			continue
		}
		p.hop("ConsulSource", s.ObjectMeta, s.Status.Status)
		switch {
		case trigger.IsBroker(s.Spec.Sink.Ref):
			if !p.throughBroker(ctx, s, m) {
				diverted++
				continue
			}
		case !trigger.Reaches(s.Spec.Sink, s.Namespace, sink):
			e.note("ConsulSource %s sends to %s, and this command can't trace events beyond that.", e.nameOf(s.Namespace, s.Name), formatSink(s.Spec.Sink))
		}
		feeding = append(feeding, s)
	}
	p.hop("IstioSink", sink.ObjectMeta, sink.Status.Status)
	if m.claim != nil {
		p.hop("ServiceClaim", m.claim.ObjectMeta, m.claim.Status.Status)
		p.toRegistrars(ctx, m.claim)
	}
	p.restate(func() { checkIstiods(e, sink) })
	return feeding, diverted
}

// throughBroker is false where the service is meant for another sink.
func (p *path) throughBroker(ctx context.Context, s *source, m *mesh) bool {
	at := brokerOf(s)
	namespace := at.Namespace
	name := at.Name
	if broker, err := p.Brokers.Get(ctx, namespace, name); err != nil {
		p.unread("Broker", p.nameOf(namespace, name), err)
	} else {
		p.hop("Broker", broker.ObjectMeta, broker.Status)
	}
	w, err := wayOf(ctx, p.explainer, s, m.sink)
	if err != nil {
		p.unread("Trigger", p.nameOf(namespace, "*"), err)
		return true
	}
	if len(w.own) == 0 {
		p.add(part{Kind: "Trigger", Name: "-", Ready: "Missing"})
		p.find("No Trigger of Broker %s has IstioSink %s as its subscriber.", p.nameOf(namespace, name), m.sink.Name)
		return true
	}
	var names []string
	for _, t := range w.own {
		p.hop("Trigger", t.ObjectMeta, t.Status)
		names = append(names, p.nameOf(t.Namespace, t.Name))
	}
	// Endpoints that the sink has kept from before are starved all the same.
	if other := w.takenBy(m.service); m.service != "" && other != "" && !m.has(fullName(s)) {
		p.note("IstioSink %s doesn't get this service from %s, because it goes to another sink: Trigger %s passes it, and %s doesn't.",
			m.sink.Name, p.nameOf(s.Namespace, s.Name), p.nameOf(namespace, other), join(names))
		return false
	}
	faults, unsure := trigger.Starvation(w.own, s, m.service)
	for _, fault := range faults {
		p.find("Trigger %s doesn't deliver all the events that the sink needs from %s: %s.", join(names), p.nameOf(s.Namespace, s.Name), fault)
	}
	if unsure {
		p.note("Trigger %s has a CESQL filter, which is not evaluated. It must pass catalog.listed and all service events.", join(names))
	}
	return true
}

// toRegistrars adds the way from a claim's pods back into Consul. The claim's own status tells where there is none.
func (p *path) toRegistrars(ctx context.Context, claim *sinks.ServiceClaim) {
	if claim.Spec.Register == nil {
		return
	}
	namespace := claim.SinkName().Namespace
	all, err := p.Registrars.List(ctx, namespace, "")
	if err != nil {
		p.unread("ConsulRegistrar", p.nameOf(namespace, "*"), err)
	}
	for _, registrar := range all {
		if registrar.SinkName() == claim.SinkName() {
			p.hop("ConsulRegistrar", registrar.ObjectMeta, registrar.Status.Status)
		}
	}
}

func (p *path) hop(kind string, meta metav1.ObjectMeta, status duckv1.Status) {
	name := p.nameOf(meta.Namespace, meta.Name)
	ready, why := cluster.Readiness(meta.Generation, status)
	if ready {
		one := part{Kind: kind, Name: name, Ready: "True", why: why, status: status}
		p.add(one)
		p.restate(func() { p.findWarnings(one) })
		return
	}
	p.add(part{Kind: kind, Name: name, Ready: "False", why: why, status: status})
	p.restate(func() { p.find("%s %s is not Ready: %s", kind, name, why) })
}

// findWarnings tells of the faults that leave a part Ready. checkIstiods knows when a missing istiod is one, and a
// claim only repeats its sink's.
func (p *path) findWarnings(one part) {
	for _, c := range one.troubles() {
		if reasons.OfCondition(one.Kind, c.Reason).IsFault && c.Type != sinks.ConditionIstiodConnected && c.Type != sinks.ConditionSinkCurrent {
			p.find("%s %s: %s: %s.", one.Kind, one.Name, c.Reason, c.Message)
		}
	}
}

func (p *path) unread(kind, name string, err error) {
	if apierrors.IsNotFound(err) {
		p.add(part{Kind: kind, Name: name, Ready: "Missing"})
		p.find("%s %s doesn't exist.", kind, name)
		return
	}
	p.add(part{Kind: kind, Name: name, Ready: "Unknown", err: err})
	p.restate(func() { p.note("%s %s can't be read: %v", kind, name, err) })
}

// add lists a Broker or a Trigger once, however many sources share it.
func (p *path) add(one part) {
	if !slices.ContainsFunc(p.parts, func(other part) bool { return other.Kind == one.Kind && other.Name == one.Name }) {
		p.parts = append(p.parts, one)
	}
}
