package plugin

import (
	"cmp"
	"fmt"
	"maps"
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

// meshOf takes the objects of one namespace: the one that the service belongs in, unless its hosts are yet to be there.
func (inv *inventory) meshOf(service string, entries []*istio.WorkloadEntry) *mesh {
	m := &mesh{inventory: inv, service: service, claim: inv.claims[service], namespace: inv.sink.Namespace}
	if m.claim != nil {
		m.namespace = m.claim.Namespace
	}
	hosts, shown := inv.hosts[service], m.namespace
	if len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host *istio.ServiceEntry) bool { return host.Namespace == m.namespace }) {
		shown = hosts[0].Namespace
	}
	isShown := func(namespace string) bool {
		if namespace != m.namespace && !slices.Contains(m.strays, namespace) {
			m.strays = append(m.strays, namespace)
		}
		return namespace == shown
	}
	m.hosts = slices.DeleteFunc(slices.Clone(hosts), func(host *istio.ServiceEntry) bool { return !isShown(host.Namespace) })
	m.entries = slices.DeleteFunc(slices.Clone(entries), func(entry *istio.WorkloadEntry) bool { return !isShown(entry.Namespace) })
	m.inline = istiosink.InlineEntries(m.hosts, m.entries)
	return m
}

// has reports whether the mesh routes to some instance of that source.
func (m *mesh) has(source string) bool {
	return slices.ContainsFunc(slices.Concat(m.entries, m.inline), func(entry *istio.WorkloadEntry) bool {
		return entry.Annotations[istiosink.AnnotationSource] == source
	})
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
	why := m.whyUnseen(m.service)
	for _, c := range catalogs {
		if err := c.Services[m.service].Err; err != nil {
			why = cmp.Or(why, fmt.Errorf("its instances in %s can't be read: %w", c.Source, err))
		}
	}
	return why
}

// preview starts from what exists, as the sink does, since a host keeps its port and its owner.
func (inv *inventory) preview(meshes []*mesh, catalogs []catalog) (names.Comparison, error) {
	preview, err := istiosink.NewPreview(asInForce(inv.sink), inv.allHosts)
	if err != nil {
		return names.Comparison{}, err
	}
	if inv.cluster != nil {
		if err := preview.SetCluster(inv.cluster); err != nil {
			return names.Comparison{}, err
		}
	}
	preview.Claim(slices.Collect(maps.Values(inv.claims)))
	var services []string
	for _, m := range meshes {
		preview.Restore(slices.Concat(m.entries, m.inline))
		services = append(services, m.service)
	}
	return translate(inv.sink, preview, catalogs, services...), nil
}

// problems adds to the preview's own what only the running sink knows, such as a refused write.
func (m *mesh) problems(planned istiosink.Service) []common.Problem {
	problems, reports := slices.Clone(planned.Problems), m.sink.Status.Problems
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
