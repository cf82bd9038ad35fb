package translate

import (
	"maps"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// holds reports whether a rule's match holds for the service, and notes it if so. While the service's instances are
// unknown or gone, the matches that its hosts have recorded go on holding.
func (t *translation) holds(match *sinks.Match, views []catalog.View) bool {
	has := func(instance events.Instance) bool { return describes(match, instance) }
	holds := slices.ContainsFunc(views, func(view catalog.View) bool { return slices.ContainsFunc(view.Instances, has) })
	isGone := !slices.ContainsFunc(views, func(view catalog.View) bool { return len(view.Instances) > 0 })
	id := matchID(match)
	if !holds && (isGone || len(t.restored) > 0) {
		holds = slices.ContainsFunc(t.previous.Hosts, func(host Host) bool { return strings.Contains(host.Entry.Annotations[annotationMatched], id) }) ||
			slices.ContainsFunc(t.previous.Entries, func(entry *istio.WorkloadEntry) bool {
				return t.isRestored(Sources(entry)) && has(t.instanceBehind(entry))
			})
	}
	if holds && !slices.Contains(t.matched, id) {
		t.matched = append(t.matched, id)
	}
	return holds
}

func describes(match *sinks.Match, instance events.Instance) bool {
	for _, glob := range match.Tags {
		if !slices.ContainsFunc(instance.Tags, func(tag string) bool { return glob.Matches(strings.TrimSpace(tag)) }) {
			return false
		}
	}
	for key, glob := range match.Meta {
		if value := property(instance, fold(key)); value == "" || !glob.Matches(value) {
			return false
		}
	}
	return true
}

// matchID is stored on hosts, so it must not change.
func matchID(match *sinks.Match) string {
	var fields []string
	for _, tag := range match.Tags {
		fields = append(fields, "tag", fold(tag))
	}
	for _, key := range slices.Sorted(maps.Keys(match.Meta)) {
		fields = append(fields, "meta", fold(key), fold(match.Meta[key]))
	}
	return hash(fields...)
}

func (t *translation) recordMatches(host *istio.ServiceEntry) {
	if len(t.matched) > 0 {
		host.Annotations[annotationMatched] = strings.Join(slices.Sorted(slices.Values(t.matched)), ",")
	}
}
