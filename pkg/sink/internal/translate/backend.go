package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

const (
	// maxTagHosts bounds what one service can cost every proxy in clusters.
	maxTagHosts  = 32
	maxPortHosts = 2 * maxNamedPorts
)

// backend is the instances that share one main host: those of one source, or of all where they are merged.
// It knows which hosts they should have.
type backend struct {
	subject *subject
	id      string
	domain  string
	// isPlain means that its hosts are those that name no datacenter.
	isPlain bool
	views   []*catalog.View
	// name is the service's part of its hosts, and tags are those that get a host.
	name     string
	tags     []string
	members  []*member
	outcomes []*outcome
}

func (b *backend) mainHost() string { return b.name + "." + b.domain }

func (b *backend) hasPods() bool { return b.isPlain && b.subject.podSelector != nil }

func (b *backend) hasSource(source string) bool {
	return slices.ContainsFunc(b.views, func(view *catalog.View) bool { return view.Source == source })
}

// keptSource names a source whose stored endpoints are among the members, or gives "".
func (b *backend) keptSource() string {
	if at := slices.IndexFunc(b.members, isKept); at >= 0 {
		return b.members[at].source
	}
	return ""
}

func (b *backend) mainSelector() map[string]string {
	switch {
	case b.hasPods():
		return maps.Clone(b.subject.podSelector)
	case len(b.subject.settings.SplitByTag) > 0:
		return map[string]string{labelBackend: b.id, labelUnsplit: present}
	}
	return map[string]string{labelBackend: b.id}
}

func (b *backend) chooseName() string {
	name := cmp.Or(b.subject.query, b.subject.name)
	cause := "the service's name isn't valid in a hostname"
	if isHost(name + "." + b.domain) {
		cause = b.whyShadowed()
	}
	if cause == "" {
		return name
	}
	name = objectName(name, name)
	if len(b.members) > 0 {
		b.subject.report(problem.NameRewritten, "%s, so the host is %s.%s", cause, name, b.domain)
	}
	return name
}

// whyShadowed tells why a service with a dot in its name must leave its host alone, or gives "".
// Consul's DNS reads beta.photos as the tag beta of photos, so callers of that name mean those instances.
func (b *backend) whyShadowed() string {
	s := b.subject
	dot := strings.LastIndex(s.name, ".")
	mayHaveHosts := len(b.views) > 0 || s.isClaimed && b.hasPods()
	if dot < 0 || s.query != "" || !mayHaveHosts {
		return ""
	}
	tag := s.name[:dot]
	owner := s.name[dot+1:]
	why := fmt.Sprintf("Consul's DNS reads the name as the tag %.64q of the service %.64q", tag, owner)
	views := s.lookUp(owner, func(theirs catalog.View) bool {
		return len(b.views) == 0 || slices.ContainsFunc(b.views, func(ours *catalog.View) bool { return ours.Origin == theirs.Origin })
	})
	for _, view := range views {
		if slices.ContainsFunc(view.Instances, func(instance events.Instance) bool { return registration{&instance}.hasTag(tag) }) {
			return why
		}
	}
	// A tag's host outlives the tag, so the name is free again only when its owner has gone.
	if len(views) == 0 && !s.await(owner) {
		return ""
	}
	rewritten := objectName(s.name, s.name)
	wasRewritten := s.memory.hasHost(rewritten+"."+b.domain) || len(s.memory.under("."+rewritten+"."+b.domain)) > 0 ||
		s.memory.hasLabelInHost(rewritten, b.keptSource())
	isClaimAlone := len(b.views) == 0 && !s.memory.hasHost(s.name+"."+b.domain) // That makes no name under another's.
	if wasRewritten || isClaimAlone {
		return why
	}
	return ""
}

// chooseTags gives the tags that get a host. Such a host outlives its instances, until another tag needs the room.
func (b *backend) chooseTags() []string {
	var listed []string
	var globs []common.Glob
	for _, tag := range b.subject.settings.Hosts.Tags {
		if strings.ContainsAny(string(tag), "*?") {
			globs = append(globs, common.Glob(tag))
		} else if !slices.Contains(listed, fold(tag)) {
			listed = append(listed, fold(tag))
		}
	}
	if len(globs) == 0 {
		return listed
	}
	hosted := sets.New(filter(b.subject.memory.under("."+b.mainHost()), func(tag string) bool { return !b.isAlias(tag + "." + b.mainHost()) })...)
	inUse := sets.New[string]()
	for _, m := range b.members {
		for _, tag := range m.registration.Tags {
			inUse.Insert(fold(tag))
		}
	}
	if b.keptSource() != "" { // No stored endpoint shows the tags of unhealthy instances.
		inUse = inUse.Union(hosted)
	}
	// Those that have a host come first, so that a flood of new tags can't push them out.
	wanted := slices.Concat(sets.List(hosted.Intersection(inUse)), sets.List(inUse.Difference(hosted)), sets.List(hosted.Difference(inUse)))
	wanted = filter(wanted, func(tag string) bool {
		host := tag + "." + b.mainHost()
		return !slices.Contains(listed, tag) && common.MatchesAny(globs, tag) && isHost(host) && !strings.HasSuffix(host, portInfix+b.mainHost())
	})
	if room := maxTagHosts - len(listed); len(wanted) > room {
		if inUse.Has(wanted[room]) {
			b.subject.report(problem.HostLeftOut, "at most %d tags get a host, so the tag %.64q has none: narrow hosts.tags", maxTagHosts, wanted[room])
		}
		wanted = wanted[:room]
	}
	return append(listed, wanted...)
}

func (b *backend) isAlias(host string) bool {
	return slices.ContainsFunc(b.subject.settings.Hosts.Aliases, func(alias string) bool {
		pattern := strings.NewReplacer("{name}", b.name, "{dc}", "*").Replace(strings.Trim(fold(alias), "."))
		return common.Glob(pattern).Matches(host)
	})
}

// storedHost finds what a host was before. For stored endpoints that may be the host under another suffix, or the one
// that an alias is for: it alone tells which ports they serve.
func (b *backend) storedHost(name string) storedHost {
	memory := b.subject.memory
	if memory.hasHost(name) {
		return memory.host(name)
	}
	start := b.name + "."
	if tag, isUnder := strings.CutSuffix(name, "."+b.mainHost()); isUnder {
		start = tag + "." + start
	}
	return memory.renamed(start, b.keptSource())
}

func (b *backend) mainRequest() request {
	settings := b.subject.settings
	return request{
		host:    b.mainHost(),
		port:    sinks.NamedPort{Name: mainPort, Port: settings.Port, Protocol: settings.Protocol},
		hasPods: b.hasPods(),
	}
}

// requestWithin asks for a host like the main one, with only one datacenter's instances.
func (b *backend) requestWithin(origin events.Origin, host string) request {
	r := b.mainRequest()
	r.host = host
	r.scope.datacenter = labelValue(clusterOf(origin))
	r.hasPods = false
	return r
}

// datacenterRequests asks for the hosts that name a datacenter, where no backend has that domain.
// A further source in the same datacenter has those already, and keeps them while it is yet to be heard.
func (b *backend) datacenterRequests(all []*backend) (requests []request) {
	s := b.subject
	if !b.isPlain || !isSet(s.settings.Hosts.Datacenters) {
		return nil
	}
	for _, view := range b.views {
		domain := s.domainAt(view.Origin)
		holders := s.memory.host(b.name + "." + domain).sources
		isAwaited := s.frozen.HasAny(holders...) && !slices.Contains(holders, view.Source)
		if !isAwaited && !slices.ContainsFunc(all, func(other *backend) bool { return other.domain == domain }) {
			requests = append(requests, b.requestWithin(view.Origin, b.name+"."+domain))
		}
	}
	return requests
}

// tagRequests asks for a host for each tag, under the main host and under those that name a datacenter.
func (b *backend) tagRequests(all []*backend) (requests []request) {
	settings := b.subject.settings
	for _, parent := range append(b.datacenterRequests(all), b.mainRequest()) {
		under := func(tag string, port sinks.NamedPort) request {
			return request{host: tag + "." + parent.host, scope: scope{tag: tag, datacenter: parent.scope.datacenter}, port: port}
		}
		for _, role := range settings.SplitByTag {
			requests = append(requests, under(fold(role.Tag), sinks.NamedPort{Name: mainPort, Port: role.Port, Protocol: cmp.Or(role.Protocol, settings.Protocol)}))
		}
		for _, tag := range b.tags {
			r := under(tag, parent.port)
			r.parent = parent.host
			requests = append(requests, r)
		}
	}
	return requests
}

// portRequests asks for a host for each named port. Such a host outlives its instances.
func (b *backend) portRequests() (requests []request) {
	// Those that have a host come first, so that a flood of new names can't push them out.
	names := filter(b.subject.memory.under(portInfix+b.mainHost()), isDNSLabel)
	for _, name := range namesOfPorts(b.members) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > maxPortHosts {
		b.subject.report(problem.PortLeftOut, "only %d named ports get a host of their own", maxPortHosts)
		names = names[:maxPortHosts]
	}
	for _, name := range names {
		requests = append(requests, request{host: name + portInfix + b.mainHost(), scope: scope{port: name}, port: declaredPort(b.subject.settings, name), isOnlyInMesh: true})
	}
	return requests
}

func (b *backend) aliasRequests() (requests []request) {
	for _, alias := range b.subject.settings.Hosts.Aliases {
		alias = strings.Trim(fold(alias), ".")
		if strings.HasSuffix(alias, "{name}") && strings.Contains(b.name, ".") {
			// Or whoever registers a service called example.com would get its traffic.
			if len(b.members) > 0 {
				b.subject.report(problem.InvalidHost, "the alias %q is skipped, because the service's name has a dot and could take over another domain", alias)
			}
			continue
		}
		alias = strings.ReplaceAll(alias, "{name}", b.name)
		if strings.Contains(alias, "{dc}") {
			for _, view := range b.views {
				requests = append(requests, b.requestWithin(view.Origin, strings.ReplaceAll(alias, "{dc}", dnsLabel(clusterOf(view.Origin)))))
			}
		} else if b.isPlain {
			r := b.mainRequest()
			r.host = alias
			requests = append(requests, r)
		}
	}
	for i := range requests {
		_, isConsuls := consulname.Parse(requests[i].host)
		requests[i].isOnlyInMesh = !isConsuls
	}
	return requests
}
