package plugin

import (
	"context"
	"fmt"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func isServed(sink *sinks.IstioSink) bool { return sink.Spec.Output.Is(sinks.OutputMCP) }

// asInForce gives the sink as it maps just now. While it still has objects, it serves its entries in their form.
func asInForce(sink *sinks.IstioSink) *sinks.IstioSink {
	if sink.Status.GetCondition(sinks.ConditionOutputChanged).IsFalse() {
		sink = sink.DeepCopy()
		sink.Spec.Output = sinks.OutputKubernetes
	}
	return sink
}

// readServed puts the entries of the sink's snapshot in the place of its objects.
func readServed(ctx context.Context, e *explainer, inv *inventory) error {
	configMaps, err := e.ConfigMaps.List(ctx, inv.sink.Namespace, istiosink.LabelSnapshot)
	if err != nil {
		return fmt.Errorf("reading the snapshot of the entries that are served by MCP: %w", err)
	}
	hosts, entries, err := istiosink.SavedEntries(inv.sink.Name, configMaps)
	if err != nil {
		inv.unsaved = fmt.Errorf("what it serves by MCP is unknown: %w", err)
		e.find("What IstioSink %s serves by MCP is unknown: %v.", inv.sink.Name, err)
		return nil
	}
	e.note("IstioSink %s serves MCP. Its entries are read from its snapshot, which may be a few seconds old.", inv.sink.Name)
	inv.allHosts = slices.DeleteFunc(inv.allHosts, func(host *istio.ServiceEntry) bool { return istiosink.Owns(inv.sink, host) })
	inv.allHosts = append(inv.allHosts, hosts...)
	inv.served = entries
	return nil
}

// checkIstiods tells where served entries reach no proxy, or only some.
func checkIstiods(e *explainer, sink *sinks.IstioSink) {
	changing := sink.Status.GetCondition(sinks.ConditionOutputChanged)
	tell := e.find
	if changing.IsFalse() {
		tell = e.note // The objects may still do the work.
		e.note("IstioSink %s is changing its output: %s.", sink.Name, changing.Message)
	}
	if connected := sink.Status.GetCondition(sinks.ConditionIstiodConnected); connected.IsFalse() {
		tell("IstioSink %s serves MCP, but %s.", sink.Name, connected.Message)
	}
	if ambient := sink.Status.GetCondition(sinks.ConditionAmbientServed); ambient.IsFalse() {
		e.note("IstioSink %s: %s.", sink.Name, ambient.Message)
	}
}
