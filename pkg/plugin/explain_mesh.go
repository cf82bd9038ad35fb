package plugin

import (
	"fmt"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// mesh is what one sink has really written for one service.
type mesh struct {
	*inventory
	service string
	claim   *sinks.ServiceClaim
	// namespace is where the service belongs. strays are the others that have hosts or entries of it, as during a move.
	namespace string
	strays    []string
	hosts     []*istio.ServiceEntry
	entries   []*istio.WorkloadEntry
	// inline stands for the endpoints that the hosts list.
	inline []*istio.WorkloadEntry
}

// has reports whether the mesh routes to some instance of that source.
func (m *mesh) has(source string) bool {
	return slices.ContainsFunc(slices.Concat(m.entries, m.inline), func(entry *istio.WorkloadEntry) bool {
		return entry.Annotations[istiosink.AnnotationSource] == source
	})
}

func (m *mesh) route(host string) names.Route { return names.RouteTo(host, m.hosts, m.entries) }

// emptyHosts names those that have no instance, and can have no pods.
func (m *mesh) emptyHosts() (empty []string) {
	for _, host := range m.hosts {
		name := host.Spec.Hosts[0]
		if len(m.route(name).Endpoints()) == 0 && (!m.hasPods() || !istiosink.SelectsPods(host)) {
			empty = append(empty, name)
		}
	}
	return empty
}

// hasPods reports whether the service's host also selects pods, and so needs no instance in Consul.
func (m *mesh) hasPods() bool {
	if m.claim != nil {
		return len(m.hosts) > 0 && len(m.claim.Spec.PodSelector) > 0
	}
	return len(m.hosts) > 0 && slices.ContainsFunc(m.sink.Spec.Services, func(rule sinks.ServiceRule) bool {
		return len(rule.PodSelector) > 0 && rule.Covers(m.service)
	})
}

// whyUnjudged is nil where both sides of the service can be seen.
func (m *mesh) whyUnjudged(catalogs []catalog) error {
	if why := m.whyUnseen(m.service); why != nil {
		return why
	}
	for _, c := range catalogs {
		if err := c.Services[m.service].Err; err != nil {
			return fmt.Errorf("its instances in %s can't be read: %w", c.Source, err)
		}
	}
	return nil
}

// problems adds to the preview's own what only the running sink knows, such as a refused write.
func (m *mesh) problems(planned istiosink.Service) []common.Problem {
	problems := slices.Clone(planned.Problems)
	reports := m.sink.Status.Problems
	if m.claim != nil {
		reports = slices.Concat(reports, m.claim.Status.Problems)
	}
	nameInStatus := problem.New(m.service, "", "").Service
	for _, reported := range reports {
		known := slices.ContainsFunc(problems, func(p common.Problem) bool { return p.Reason == reported.Reason })
		if reported.Service == nameInStatus && !known {
			problems = append(problems, reported)
		}
	}
	return problems
}

func (m *mesh) allSourcesRead(catalogs []catalog) bool {
	return len(catalogs) == len(m.sink.Spec.Sources)
}
