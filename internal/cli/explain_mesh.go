package cli

import (
	"context"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/eventingconsul/eventing-consul/internal/cli/survey"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/sink/plan"
	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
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

// serviceMeant takes what the user asked for as a host where it is no service's name. Any sink's host counts.
func serviceMeant(asked string, hosts []*istio.ServiceEntry) string {
	meant := asked
	for _, host := range hosts {
		switch service := host.Annotations[translate.AnnotationService]; {
		case service == asked:
			return asked
		case service != "" && slices.Contains(host.Spec.Hosts, asked):
			meant = service
		}
	}
	return meant
}

func (e *explainer) readMesh(ctx context.Context, sink *sinks.IstioSink, service string, all []*istio.ServiceEntry) (m *mesh, err error) {
	m = &mesh{sink: sink, service: service, namespaceHosts: all}
	m.hosts = slices.DeleteFunc(slices.Clone(all), func(host *istio.ServiceEntry) bool { return m.serviceOf(host) != m.service })
	selector := labels.Set{translate.LabelSink: sink.Name, translate.LabelService: translate.ServiceLabel(m.service)}
	m.entries, err = e.WorkloadEntries.List(ctx, sink.Namespace, selector.String())
	m.entries = slices.DeleteFunc(m.entries, func(entry *istio.WorkloadEntry) bool {
		return entry.Annotations[translate.AnnotationService] != m.service
	})
	m.inline = translate.InlineEntries(m.hosts, m.entries)
	return m, err
}

// serviceOf is empty for a ServiceEntry that isn't the sink's.
func (m *mesh) serviceOf(host *istio.ServiceEntry) string {
	if host.Labels[translate.LabelSink] != m.sink.Name || len(host.Spec.Hosts) == 0 {
		return ""
	}
	return host.Annotations[translate.AnnotationService]
}

// hasPods reports whether the service's host also selects pods, and so needs no instance in Consul.
func (m *mesh) hasPods() bool {
	return len(m.hosts) > 0 && slices.ContainsFunc(m.sink.Spec.Services, func(rule sinks.ServiceRule) bool {
		return len(rule.PodSelector) > 0 && rule.Name.Matches(m.service)
	})
}

// plan starts from what exists, as the sink does, since a host keeps its port and its owner.
func (m *mesh) plan(catalogs []survey.Catalog) (plan.Service, error) {
	mapping, err := translate.NewMapping(m.sink)
	if err != nil {
		return plan.Service{}, err
	}
	p := plan.New(mapping)
	for _, host := range m.namespaceHosts {
		if service := m.serviceOf(host); service != "" {
			p.RestoreHost(service, host.DeepCopy())
		} else {
			p.NoteForeign(host.Name, host.Spec.Hosts, host.Spec.Addresses)
		}
	}
	return survey.Translate(p, catalogs)[m.service], nil
}

// problems adds to the plan's own what only the running sink knows, such as a refused write.
func (m *mesh) problems(planned plan.Service) []common.Problem {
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
