package translate

import (
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Service is one service's share of the mesh.
type Service struct {
	// Hosts have no virtual IP yet, since that depends on the other services.
	Hosts []Host
	// Entries are the routed instances. Those that hosts list inline are no objects of their own.
	Entries  []*istio.WorkloadEntry
	Verdicts []Verdict
}

// Verdict tells what became of one instance: an entry, or the reason that it has none.
type Verdict struct {
	Source, Node, ID string
	Entry            *istio.WorkloadEntry
	Reason, Message  string
}

// translation is the work on one service.
type translation struct {
	*Mapping
	service  string
	settings sinks.Settings
	previous Service
	restored []string
	log      *problem.Log
	result   Service
}

// backend is the instances that share one main host: those of one source, or of all where they are merged.
type backend struct {
	id      string
	domain  string
	plain   bool // whether its hosts are those that name no datacenter
	views   []*catalog.View
	members []member
}

// Service translates a service. Ports, and the objects of sources not yet heard, carry over from
// the previous result. What is skipped or rewritten goes to the log.
func (m *Mapping) Service(name string, views []catalog.View, previous Service, log *problem.Log) Service {
	t := &translation{Mapping: m, service: name, settings: m.settings(name), previous: previous, log: log}
	backends := t.backends(views)
	for _, b := range backends {
		t.addEntries(b)
	}
	if !isSet(t.settings.Exclude) {
		t.addHosts(backends)
		t.keepRestored()
	}
	return t.result
}

func (t *translation) backends(views []catalog.View) []*backend {
	suffix := strings.Trim(fold(t.settings.Hosts.Suffix), ".")
	plain := &backend{id: objectName(t.service, t.Sink, t.service), domain: suffix, plain: true}
	backends := []*backend{plain}
	for i := range views {
		view := &views[i]
		switch {
		case view.Restored:
			t.restored = append(t.restored, view.Source)
		case view.Source == t.Sources[0] || isSet(t.settings.Hosts.MergeDatacenters):
			plain.views = append(plain.views, view)
		default:
			domain := domainOf(view.Origin, suffix)
			at := slices.IndexFunc(backends, func(b *backend) bool { return b.domain == domain })
			if at < 0 {
				// The suffix is no part of the ID, so that changing it rewrites no WorkloadEntry.
				id := objectName(t.service, t.Sink, t.service, domainOf(view.Origin, ""))
				at, backends = len(backends), append(backends, &backend{id: id, domain: domain})
			}
			backends[at].views = append(backends[at].views, view)
		}
	}
	return backends
}

func (t *translation) addEntries(b *backend) {
	for _, entry := range t.previous.Entries {
		if t.isRestored(Sources(entry)) && entry.Spec.Labels[labelBackend] == b.id {
			b.members = append(b.members, restoredMember(entry))
		}
	}
	for _, view := range b.views {
		if view.Oversized > 0 {
			t.log.Add(problem.TooLarge, problem.Oversized(view.Oversized))
		}
		for i := range view.Instances {
			instance := &view.Instances[i]
			m, reason, message := t.admit(b, view, instance)
			if reason == "" {
				b.members = append(b.members, m)
				continue
			}
			t.addVerdict(view, instance, Verdict{Reason: reason, Message: message})
			if slices.Contains(problem.Reasons, reason) {
				t.log.Add(reason, describe(*instance)+" is skipped: "+message)
			}
		}
	}
	allFail := isSet(t.settings.Health.KeepAllWhenAllFail) && !slices.ContainsFunc(b.members, t.isHealthy)
	for i, m := range b.members {
		if m.instance == nil {
			continue
		}
		weight, reason, message := t.weight(m.instance, allFail)
		verdict := Verdict{Reason: reason, Message: message}
		if weight > 0 {
			verdict.Entry = t.workloadEntry(m, weight)
			b.members[i].entry = verdict.Entry
			t.result.Entries = append(t.result.Entries, verdict.Entry)
		}
		t.addVerdict(m.view, m.instance, verdict)
	}
}

func (t *translation) isHealthy(m member) bool {
	if m.instance == nil {
		return true
	}
	weight, _, _ := t.weight(m.instance, false)
	return weight > 0
}

func (t *translation) addVerdict(view *catalog.View, instance *events.Instance, verdict Verdict) {
	verdict.Source, verdict.Node, verdict.ID = view.Source, instance.Node.Name, instance.ID
	t.result.Verdicts = append(t.result.Verdicts, verdict)
}

// keepRestored carries over the objects of sources not yet heard, so that a restart removes nothing.
func (t *translation) keepRestored() {
	for _, entry := range t.previous.Entries {
		if t.isRestored(Sources(entry)) {
			t.result.Entries = append(t.result.Entries, entry)
		}
	}
	for _, host := range t.previous.Hosts {
		if t.isRestored(Sources(host.Entry)) && t.result.Host(host.Name()) == nil {
			t.result.Hosts = append(t.result.Hosts, host)
		}
	}
}

func (t *translation) isRestored(sources []string) bool {
	return slices.ContainsFunc(sources, func(source string) bool { return slices.Contains(t.restored, source) })
}

// Host finds one of the service's hosts.
func (s Service) Host(name string) *Host {
	if at := slices.IndexFunc(s.Hosts, func(h Host) bool { return h.Name() == name }); at >= 0 {
		return &s.Hosts[at]
	}
	return nil
}
