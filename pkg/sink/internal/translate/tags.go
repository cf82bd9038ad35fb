package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// maxTagHosts bounds what one service can cost every proxy in clusters.
const maxTagHosts = 32

// hostTags gives the tags that get a host. Such a host outlives its instances, until another tag needs the room.
func (t *translation) hostTags(b *backend) []string {
	var listed []string
	var globs []common.Glob
	for _, tag := range t.settings.Hosts.Tags {
		if strings.ContainsAny(string(tag), "*?") {
			globs = append(globs, common.Glob(tag))
		} else if !slices.Contains(listed, fold(tag)) {
			listed = append(listed, fold(tag))
		}
	}
	if len(globs) == 0 {
		return listed
	}
	inUse, hosted := sets.New[string](), sets.New[string]()
	for _, m := range b.members {
		if m.isKept() {
			inUse.Insert(tagsIn(m.labels)...)
			continue
		}
		for _, tag := range m.instance.Tags {
			inUse.Insert(fold(tag))
		}
	}
	for _, host := range t.previous.Hosts {
		if tag, ok := strings.CutSuffix(host.Name(), "."+b.mainHost()); ok && !t.isAlias(b, host.Name()) {
			hosted.Insert(tag)
		}
	}
	if b.kept > 0 { // No entry shows the tags of unhealthy instances.
		inUse = inUse.Union(hosted)
	}
	// Those that have a host come first, so that a flood of new tags can't push them out.
	wanted := slices.Concat(sets.List(hosted.Intersection(inUse)), sets.List(inUse.Difference(hosted)), sets.List(hosted.Difference(inUse)))
	wanted = slices.DeleteFunc(wanted, func(tag string) bool {
		host := tag + "." + b.mainHost()
		return slices.Contains(listed, tag) || !common.MatchesAny(globs, tag) || !isHost(host) || strings.HasSuffix(host, portInfix+b.mainHost())
	})
	if room := maxTagHosts - len(listed); len(wanted) > room {
		if inUse.Has(wanted[room]) {
			t.log.Add(problem.HostLeftOut, fmt.Sprintf("at most %d tags get a host, so the tag %.64q has none: narrow hosts.tags", maxTagHosts, wanted[room]))
		}
		wanted = wanted[:room]
	}
	return append(listed, wanted...)
}

func (t *translation) isAlias(b *backend, host string) bool {
	return slices.ContainsFunc(t.settings.Hosts.Aliases, func(alias string) bool {
		pattern := strings.NewReplacer("{name}", b.name, "{dc}", "*").Replace(strings.Trim(fold(alias), "."))
		return common.Glob(pattern).Matches(host)
	})
}

// tagClaims asks for a host for each tag, under the main host and under those that name a datacenter.
func (t *translation) tagClaims(b *backend) (claims []claim) {
	for _, parent := range append(t.datacenterClaims(b), t.mainClaim(b)) {
		under := func(tag string, port sinks.NamedPort, split bool) claim {
			selector := map[string]string{labelBackend: b.id, tagLabel(tag): present}
			if datacenter, ok := parent.selector[labelDatacenter]; ok {
				selector[labelDatacenter] = datacenter
			}
			return claim{host: tag + "." + parent.host, selector: selector, port: port, split: split, parent: t.siblingPorts(parent.host)}
		}
		for _, role := range t.settings.SplitByTag {
			port := sinks.NamedPort{Name: mainPort, Port: role.Port, Protocol: cmp.Or(role.Protocol, t.settings.Protocol)}
			claims = append(claims, under(fold(role.Tag), port, true))
		}
		for _, tag := range b.tags {
			claims = append(claims, under(tag, parent.port, false))
		}
	}
	return claims
}

// whyShadowed tells why a service with a dot in its name must leave its host alone, or gives "".
// Consul's DNS reads beta.photos as the tag beta of photos, so callers of that name mean those instances.
func (t *translation) whyShadowed(b *backend) string {
	dot := strings.LastIndex(t.service, ".")
	if mayHaveHosts := len(b.views) > 0 || t.isClaimed && t.hasPods(b); dot < 0 || t.query != "" || !mayHaveHosts {
		return ""
	}
	tag, owner := t.service[:dot], t.service[dot+1:]
	views := t.lookUp(owner, func(theirs catalog.View) bool {
		return len(b.views) == 0 || slices.ContainsFunc(b.views, func(ours *catalog.View) bool { return ours.Origin == theirs.Origin })
	})
	shadowed := slices.ContainsFunc(views, func(view catalog.View) bool {
		return slices.ContainsFunc(view.Instances, func(instance events.Instance) bool { return hasTag(instance, tag) })
	})
	// A tag's host outlives the tag, so the name is free again only when its owner has gone.
	if !shadowed && (len(views) > 0 || t.awaits(owner)) {
		isClaimAlone := len(b.views) == 0 && t.previous.Host(t.service+"."+b.domain) == nil // That makes no name under another's.
		shadowed = isClaimAlone || t.hadRewrittenHost(b)
	}
	if !shadowed {
		return ""
	}
	return fmt.Sprintf("Consul's DNS reads the name as the tag %.64q of the service %.64q", tag, owner)
}

// hadRewrittenHost also finds one under another suffix, for restored entries.
func (t *translation) hadRewrittenHost(b *backend) bool {
	name := "." + objectName(t.service, t.service) + "."
	return slices.ContainsFunc(t.previous.Hosts, func(host Host) bool {
		return strings.HasSuffix("."+host.Name(), name+b.domain) || strings.Contains("."+host.Name(), name) && b.keepsEntriesOf(host)
	})
}
