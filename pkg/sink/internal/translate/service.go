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
	// Settings and PodSelector are those that applied.
	Settings    sinks.Settings
	PodSelector map[string]string
	// Follows names the other services that this result depends on. Waits means that one of them is yet to be heard of.
	Follows []string
	Waits   bool
	// MayGoInline means that it has WorkloadEntries only because Auto had room for them.
	MayGoInline bool

	mainHost string
}

// Verdict tells what became of one instance: an entry, which it may share with others, or the reason that it has none.
type Verdict struct {
	Source, Node, ID string
	Entry            *istio.WorkloadEntry
	Reason, Message  string
}

// Catalog is what the sources say of all services.
type Catalog interface {
	// Views gives what each source says of a service, in the order that they are listed.
	Views(service string) []catalog.View
	// Awaits reports whether some source may have a service that it hasn't told of yet.
	Awaits(service string) bool
	// Size counts the services of all sources, those too that are yet to be heard of.
	Size() int
}

// translation is the work on one service.
type translation struct {
	*Mapping
	catalog Catalog
	service string
	// query is set where the service is the results of a prepared query.
	query    string
	settings sinks.Settings
	// namespace is where its objects belong, and podSelector picks the pods there that back it too.
	namespace   string
	podSelector map[string]string
	isClaimed   bool
	// matched identifies the matches of rules that hold for it.
	matched  []string
	previous Service
	// restored are the sources that are yet to tell of it, and frozen those of them whose hosts stay as they are.
	restored, frozen []string
	// domains are those of the backends, which only their own hosts may be under.
	domains []string
	log     *problem.Log
	result  Service
	// lookUps counts the instances that were looked at to follow Consul's names.
	lookUps int
}

// backend is the instances that share one main host: those of one source, or of all where they are merged.
type backend struct {
	id     string
	domain string
	plain  bool // whether its hosts are those that name no datacenter
	views  []*catalog.View
	// name is the service's part of its hosts.
	name    string
	members []member
	// tags are those that get a host, and roles the ports that each machine serves side by side.
	tags  []string
	roles []int
	// entries are the routed ones. The first few may be carried over, and must not be changed.
	entries []*istio.WorkloadEntry
	kept    int
}

func (b *backend) mainHost() string { return b.name + "." + b.domain }

// Service translates a service. Ports, and the entries of sources not yet heard, carry over from
// the previous result. What is skipped or rewritten goes to the log.
func (m *Mapping) Service(name string, from Catalog, previous Service, log *problem.Log) Service {
	return m.ServiceUnder(m.claims[name], name, from, previous, log)
}

// ServiceUnder is Service as if that claim were the one in force, or none if it is nil.
func (m *Mapping) ServiceUnder(claim *sinks.ServiceClaim, name string, from Catalog, previous Service, log *problem.Log) Service {
	t := &translation{Mapping: m, catalog: from, service: name, namespace: m.NamespaceUnder(claim), podSelector: m.rulePods[name], previous: previous, log: log}
	if claim != nil {
		t.podSelector, t.isClaimed = selectorOf(claim.Spec.PodSelector), true
	}
	views := slices.Clone(from.Views(name))
	for _, view := range views {
		if view.Restored {
			t.restored = append(t.restored, view.Source)
		}
	}
	t.settings = m.underClaim(m.settings(name, func(rule sinks.ServiceRule) bool { return t.holds(rule.Match, views) }), claim)
	t.result.Settings, t.result.PodSelector = t.settings, t.podSelector
	backends := t.backends(views)
	for _, b := range backends {
		t.domains = append(t.domains, b.domain)
		t.addMembers(b)
		b.name = t.hostName(b)
		b.tags, b.roles = t.hostTags(b), t.roles(b)
		t.addEntries(b)
	}
	t.result.mainHost = backends[0].mainHost()
	if !isSet(t.settings.Exclude) {
		t.addHosts(backends)
		t.keepFrozen(backends)
	}
	for _, host := range t.result.Hosts {
		t.place(&host.Entry.ObjectMeta)
	}
	for _, entry := range t.result.Entries {
		t.place(&entry.ObjectMeta)
	}
	return t.result
}

func (t *translation) backends(views []catalog.View) []*backend {
	if t.query = t.queryOf(views); t.query != "" {
		// A query has chosen its tags and its datacenter already, and Consul answers no further name for it.
		t.settings.SplitByTag = nil
		t.settings.Hosts = sinks.Hosts{Suffix: t.settings.Hosts.Suffix, Datacenters: t.settings.Hosts.Datacenters}
	}
	plain := &backend{id: objectName(t.service, t.Sink, t.service), domain: t.ofKind(t.suffix()), plain: true}
	backends := []*backend{plain}
	for i := range views {
		view := &views[i]
		switch {
		case view.Restored && !t.thaw(view):
			t.frozen = append(t.frozen, view.Source)
		case view.Source == t.Sources[0] || isSet(t.settings.Hosts.MergeDatacenters):
			plain.views = append(plain.views, view)
		default:
			domain := t.domainOf(view)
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

// queryOf names the prepared query whose results the views are, or gives "". Only an event with instances says so.
// Until a restarted sink has had one, the hosts that it has restored tell.
func (t *translation) queryOf(views []catalog.View) string {
	if at := slices.IndexFunc(views, func(view catalog.View) bool { return view.Query != "" }); at >= 0 {
		return views[at].Query
	}
	query, mayBeOne := strings.CutSuffix(t.service, events.QuerySuffix)
	if !mayBeOne || slices.ContainsFunc(views, func(view catalog.View) bool { return len(view.Instances) > 0 }) {
		return ""
	}
	// The suffix may have changed since. A service of this name has .query.service. in its hosts, or hosts that no query has.
	isOfAService := func(h Host) bool {
		return !strings.Contains(h.Name(), ".query.") || strings.Contains(h.Name(), ".query.service.")
	}
	if len(t.previous.Hosts) == 0 || slices.ContainsFunc(t.previous.Hosts, isOfAService) {
		return ""
	}
	return query
}

func (t *translation) suffix() string { return strings.Trim(fold(t.settings.Hosts.Suffix), ".") }

// domainOf gives the suffix of the hosts that name a view's datacenter.
func (t *translation) domainOf(view *catalog.View) string {
	return t.ofKind(domainOf(view.Origin, t.suffix()))
}

// ofKind turns the domain of services into that of queries, where this is one.
func (t *translation) ofKind(domain string) string {
	if t.query == "" {
		return domain
	}
	return queryDomain(domain)
}

func queryDomain(ofServices string) string {
	return "query." + strings.TrimPrefix(ofServices, "service.")
}

func (t *translation) addVerdict(view *catalog.View, instance *events.Instance, verdict Verdict) {
	verdict.Source, verdict.Node, verdict.ID = view.Source, instance.Node.Name, instance.ID
	t.result.Verdicts = append(t.result.Verdicts, verdict)
}

// Host finds one of the service's hosts.
func (s Service) Host(name string) *Host {
	if at := slices.IndexFunc(s.Hosts, func(h Host) bool { return h.Name() == name }); at >= 0 {
		return &s.Hosts[at]
	}
	return nil
}
