package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// subject is the service that is being translated, with what every step needs to know of it.
type subject struct {
	name         string
	mapping      *Mapping
	catalog      Catalog
	cluster      *clusterview.Reader
	machineNames *machineNames
	memory       memory
	forms        Forms
	log          *problem.Log

	views    []catalog.View
	settings sinks.Settings
	// named are those of the settings that were written for this very service.
	named sinks.Settings
	// query is set where the service is the results of a prepared query.
	query string
	// namespace is where its objects belong, and podSelector picks the pods there that back it too.
	namespace   string
	podSelector map[string]string
	isClaimed   bool
	// pods are those that podSelector picks.
	pods     []*clusterview.Pod
	podIndex clusterview.PodIndex
	// matched identifies the matches of rules that hold for it.
	matched sets.Set[string]
	// restored are the sources that are yet to tell of it, and frozen those of them whose hosts stay as they are.
	restored, frozen sets.Set[string]

	// follows names the other services that were looked at. waits means that one of them is yet to be heard of.
	follows []string
	waits   bool
}

func newSubject(in Input, stored memory, log *problem.Log) *subject {
	m := in.Mapping
	s := &subject{
		name: in.Name, mapping: m, catalog: in.Catalog, cluster: clusterview.NewReader(in.Cluster), memory: stored, forms: in.Forms, log: log,
		views:       slices.Clone(in.Catalog.Views(in.Name)),
		named:       m.settingsByName(in.Name, in.Claim),
		namespace:   m.NamespaceUnder(in.Claim),
		podSelector: m.rulePods[in.Name],
		isClaimed:   in.Claim != nil,
		matched:     sets.New[string](), restored: sets.New[string](), frozen: sets.New[string](),
	}
	s.machineNames = &machineNames{subject: s, known: in.Hostnames, stored: map[string]sets.Set[MachineName]{}}
	if s.isClaimed {
		s.podSelector = selectorOf(in.Claim.Spec.PodSelector)
	}
	if s.podSelector != nil {
		s.pods = s.cluster.Pods(clusterview.PodSelector{Namespace: s.namespace, Labels: s.podSelector})
		s.podIndex = clusterview.NewPodIndex(s.namespace, s.pods)
	}
	for _, view := range s.views {
		if view.Restored {
			s.restored.Insert(view.Source)
		}
	}
	s.settings = withinLimits(m.settings(s.name, s.noteMatch), m.Namespace, in.Claim, s.cluster, log)
	s.query = s.findQuery()
	if s.query != "" {
		// A query has chosen its tags and its datacenter already, and Consul answers no further name for it.
		s.settings.SplitByTag = nil
		s.settings.Hosts = sinks.Hosts{Suffix: s.settings.Hosts.Suffix, Datacenters: s.settings.Hosts.Datacenters}
	}
	for i := range s.views {
		if !s.views[i].Restored {
			continue
		}
		origin, isUsable := s.restoredOrigin(s.views[i])
		s.views[i].Origin = origin
		if !isUsable {
			s.frozen.Insert(s.views[i].Source)
		}
	}
	return s
}

// noteMatch reports whether a rule's match holds for the service, and records it if so.
func (s *subject) noteMatch(rule sinks.ServiceRule) bool {
	if !s.matches(rule.Match) {
		return false
	}
	s.matched.Insert(matchID(rule.Match))
	return true
}

// matches lets a match go on holding while the service's instances are unknown or gone. This cluster's pods don't
// count, or the last VM would take the platform's rules with it.
func (s *subject) matches(match *sinks.Match) bool {
	isGone := true
	for _, view := range s.views {
		for i := range view.Instances {
			instance := registration{&view.Instances[i]}
			if s.isRegisteredHere(instance) {
				continue
			}
			isGone = false
			if instance.fits(match) {
				return true
			}
		}
	}
	if !isGone && s.restored.Len() == 0 {
		return false
	}
	return s.memory.hasMatched(matchID(match)) || slices.ContainsFunc(s.memory.endpoints, func(e *storedEndpoint) bool {
		return s.restored.Has(e.source) && e.registration(s.podSelector).fits(match)
	})
}

// isRegisteredHere reports whether a registrar of this cluster has written an instance. With no view of the cluster,
// as in a preview, any registrar counts.
func (s *subject) isRegisteredHere(instance registration) bool {
	id, isRegistered := registered.Parse(instance.ID)
	return isRegistered && cmp.Or(s.cluster.Mesh().Cluster, id.Cluster) == id.Cluster
}

// podAt gives the one of the service's pods that has registered itself at an address and a port, or nil.
func (s *subject) podAt(source, address string, number int) *clusterview.Pod {
	if len(s.pods) == 0 || s.networkOf(source) != "" { // Another network's addresses may overlap with the pods'.
		return nil
	}
	podPort := int(cmp.Or(s.settings.PodPort, s.settings.Port))
	return s.podIndex.At(address, podPort == 0 || podPort == number)
}

// findQuery names the prepared query whose results the views are, or gives "". Only an event with instances says so.
// Until a restarted sink has had one, the hosts that it has restored tell.
func (s *subject) findQuery() string {
	hasInstances := false
	for _, view := range s.views {
		if view.Query != "" {
			return view.Query
		}
		hasInstances = hasInstances || len(view.Instances) > 0
	}
	query, mayBeOne := strings.CutSuffix(s.name, events.QuerySuffix)
	if !mayBeOne || hasInstances || !s.memory.isOfAQuery() {
		return ""
	}
	return query
}

// restoredOrigin gives the origin of a restored view, and reports whether its hosts can be built anew.
func (s *subject) restoredOrigin(view catalog.View) (origin events.Origin, isUsable bool) {
	origin = view.Origin
	endpoints := filter(s.memory.endpoints, func(e *storedEndpoint) bool { return e.source == view.Source })
	if len(endpoints) == 0 {
		return origin, origin != events.Origin{}
	}
	datacenter := endpoints[0].datacenter
	if origin == (events.Origin{}) && s.memory.namesOnlyDatacenters() {
		origin.Datacenter = datacenter // There is no checkpoint to tell.
	}
	return origin, datacenter != "" && datacenter == labelValue(clusterOf(origin)) && !s.wouldMixInterfaces(endpoints)
}

// wouldMixInterfaces reports whether the end of a splitByTag would put several of a machine's ports behind the main
// host. Only the instances can tell whether those are replicas.
func (s *subject) wouldMixInterfaces(endpoints []*storedEndpoint) bool {
	shared := filter(endpoints, func(e *storedEndpoint) bool { return e.scope == "" })
	atAddress := make(map[string]int, len(shared))
	for _, e := range shared {
		atAddress[e.address]++
	}
	return slices.ContainsFunc(shared, func(e *storedEndpoint) bool {
		return atAddress[e.address] > 1 && !s.isSplitOff(e) && !s.memory.wasBehindAMainHost(s.name, e)
	})
}

// isSplitOff is false for a machine with several interfaces, whose one endpoint can't be divided.
func (s *subject) isSplitOff(e *storedEndpoint) bool {
	hasTag := func(role sinks.Role) bool { return e.hasTag(fold(role.Tag)) }
	return e.ports[mainPort] != 0 && slices.ContainsFunc(s.settings.SplitByTag, hasTag)
}

func (s *subject) suffix() string { return strings.Trim(fold(s.settings.Hosts.Suffix), ".") }

// domainAt gives the suffix of the hosts that name an origin's datacenter.
func (s *subject) domainAt(origin events.Origin) string {
	return s.ofKind(domainOf(origin, s.suffix()))
}

// ofKind turns the domain of services into that of queries, where this is one.
func (s *subject) ofKind(domain string) string {
	if s.query == "" {
		return domain
	}
	return queryDomain(domain)
}

func (s *subject) networkOf(source string) string {
	network := s.settings.Network
	if at := slices.Index(s.mapping.Sources, source); at >= 0 && network == "" {
		network = s.mapping.spec.Sources[at].Network
	}
	return strings.TrimSpace(network)
}

// wantsIPv6 gives the family of the virtual IPs, which is the one that every caller of a host has.
func (s *subject) wantsIPv6() bool { return s.mapping.VirtualIPs.Addr().Is6() }

// lookUp gives what the sources have said of another service, and records that the result depends on it.
func (s *subject) lookUp(service string, isWanted func(catalog.View) bool) []catalog.View {
	if service != s.name && !slices.Contains(s.follows, service) {
		s.follows = append(s.follows, service)
	}
	return filter(s.catalog.Views(service), func(view catalog.View) bool { return !view.Restored && isWanted(view) })
}

// await reports whether another service is yet to be heard of, and records that if so.
func (s *subject) await(service string) bool {
	isAwaited := s.catalog.Awaits(service)
	s.waits = s.waits || isAwaited
	return isAwaited
}

func (s *subject) report(reason, format string, values ...any) {
	s.log.Add(reason, fmt.Sprintf(format, values...))
}
