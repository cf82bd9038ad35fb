package cli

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

// readHosts gives the namespace's ServiceEntries. For a sink whose output is MCP, they come from its snapshot, and its
// WorkloadEntries with them.
func (e *explainer) readHosts(ctx context.Context, all []*sinks.IstioSink) ([]*istio.ServiceEntry, error) {
	hosts, err := e.ServiceEntries.List(ctx, e.Namespace, "")
	if err != nil || !slices.ContainsFunc(all, isServed) {
		return hosts, err
	}
	configMaps, err := e.ConfigMaps.List(ctx, e.Namespace, istiosink.LabelSnapshot)
	if err != nil {
		return nil, fmt.Errorf("reading the snapshot of the entries that are served by MCP: %w", err)
	}
	for _, sink := range all {
		if !isServed(sink) {
			continue
		}
		served, entries, err := istiosink.SavedEntries(sink.Name, configMaps)
		if err != nil {
			e.find("What IstioSink %s serves by MCP is unknown: %v.", sink.Name, err)
			continue
		}
		e.note("IstioSink %s serves MCP. Its entries are read from its snapshot, which may be a few seconds old.", sink.Name)
		hosts = slices.DeleteFunc(hosts, func(host *istio.ServiceEntry) bool { return host.Labels[istiosink.LabelSink] == sink.Name })
		hosts, e.servedEntries = append(hosts, served...), append(e.servedEntries, entries...)
	}
	return hosts, nil
}

// checkIstiods tells where served entries reach no proxy, or only some.
func (e *explainer) checkIstiods(sink *sinks.IstioSink) {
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
