package cli

import (
	"context"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/eventingconsul/eventing-consul/internal/cli/names"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// mesh is what one sink has really written for one service.
type mesh struct {
	sink    *sinks.IstioSink
	service string
	// namespaceHosts are all ServiceEntries of the namespace, since any may compete for a host.
	namespaceHosts []*istio.ServiceEntry
	hosts          []*istio.ServiceEntry
	entries        []*istio.WorkloadEntry
	// inline stands for the endpoints that the hosts list.
	inline []*istio.WorkloadEntry
}

func (e *explainer) readMesh(ctx context.Context, sink *sinks.IstioSink, service string, all []*istio.ServiceEntry) (m *mesh, err error) {
	m = &mesh{sink: sink, service: service, namespaceHosts: all}
	m.hosts = slices.DeleteFunc(slices.Clone(all), func(host *istio.ServiceEntry) bool { return m.serviceOf(host) != m.service })
	selector := labels.Set{istiosink.LabelSink: sink.Name, istiosink.LabelService: istiosink.ServiceLabel(m.service)}
	if isServed(sink) {
		m.entries = slices.Clone(e.servedEntries)
	} else {
		m.entries, err = e.WorkloadEntries.List(ctx, sink.Namespace, selector.String())
	}
	m.entries = slices.DeleteFunc(m.entries, func(entry *istio.WorkloadEntry) bool {
		return entry.Labels[istiosink.LabelSink] != sink.Name || entry.Annotations[istiosink.AnnotationService] != m.service
	})
	m.inline = istiosink.InlineEntries(m.hosts, m.entries)
	return m, err
}

// serviceOf is empty for a ServiceEntry that isn't the sink's.
func (m *mesh) serviceOf(host *istio.ServiceEntry) string {
	if host.Labels[istiosink.LabelSink] != m.sink.Name || len(host.Spec.Hosts) == 0 {
		return ""
	}
	return host.Annotations[istiosink.AnnotationService]
}

// hasPods reports whether the service's host also selects pods, and so needs no instance in Consul.
func (m *mesh) hasPods() bool {
	return len(m.hosts) > 0 && slices.ContainsFunc(m.sink.Spec.Services, func(rule sinks.ServiceRule) bool {
		return len(rule.PodSelector) > 0 && rule.Name.Matches(m.service)
	})
}

// preview starts from what exists, as the sink does, since a host keeps its port and its owner.
func (m *mesh) preview(catalogs []catalog) (names.Comparison, error) {
	preview, err := istiosink.NewPreview(asInForce(m.sink), m.namespaceHosts)
	if err != nil {
		return names.Comparison{}, err
	}
	preview.Restore(slices.Concat(m.entries, m.inline))
	return translate(m.sink, preview, catalogs), nil
}

// problems adds to the preview's own what only the running sink knows, such as a refused write.
func (m *mesh) problems(planned istiosink.Service) []common.Problem {
	problems := slices.Clone(planned.Problems)
	nameInStatus := problem.New(m.service, "", "").Service
	for _, reported := range m.sink.Status.Problems {
		known := slices.ContainsFunc(problems, func(p common.Problem) bool { return p.Reason == reported.Reason })
		if reported.Service == nameInStatus && !known {
			problems = append(problems, reported)
		}
	}
	return problems
}
