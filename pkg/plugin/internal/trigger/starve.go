package trigger

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cloudevents/sdk-go/v2/event"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// outcome is ordered so that min is "and" and max is "or".
type outcome int

const (
	blocked outcome = iota
	unknown
	passed
)

type attributes map[string]string

var (
	serviceTypes = []string{events.TypeServiceRegistered, events.TypeServiceUpdated, events.TypeServiceDeregistered, events.TypeServiceSynced}
	healths      = []events.Health{events.Passing, events.Warning, events.Critical}
)

// Withholds reports whether the Triggers are sure to pass none of a service's events. It does evaluate CESQL.
func Withholds(triggers []*Trigger, source *sources.ConsulSource, service string) bool {
	for _, eventType := range serviceTypes {
		for _, health := range healths {
			if outcomeOf(triggers, sampleEvent(source, eventType, service, health), evaluate) != blocked {
				return false
			}
		}
	}
	return true
}

func outcomeOf(triggers []*Trigger, sample attributes, query sqlOutcome) (best outcome) {
	for _, t := range triggers {
		best = max(best, t.Spec.apply(sample, query))
	}
	return best
}

func blocksChangesOfHealth(triggers []*Trigger, source *sources.ConsulSource, eventType, service string) bool {
	return eventType == events.TypeServiceUpdated && slices.ContainsFunc(healths, func(previous events.Health) bool {
		sample := sampleEvent(source, eventType, service, events.Passing)
		sample[events.ExtensionPreviousHealth] = string(previous)
		return outcomeOf(triggers, sample, leaveOpen) == blocked
	})
}

// Starvation tells which of the events that a sink needs for one service get through none of its Triggers.
// It is unsure where that depends on CESQL, which it doesn't evaluate.
func Starvation(triggers []*Trigger, source *sources.ConsulSource, service string) (faults []string, unsure bool) {
	isBlocked := func(eventType, subject string, health events.Health) bool {
		best := outcomeOf(triggers, sampleEvent(source, eventType, subject, health), leaveOpen)
		unsure = unsure || best == unknown
		return best == blocked
	}
	if isBlocked(events.TypeCatalogListed, "", "") {
		faults = append(faults, "the filter blocks catalog.listed, so a missed removal is never repaired")
	}
	var lost []string
	byHealth := false
	for _, eventType := range serviceTypes {
		passing, warning, critical := isBlocked(eventType, service, events.Passing), isBlocked(eventType, service, events.Warning), isBlocked(eventType, service, events.Critical)
		if passing && warning && critical {
			lost = append(lost, strings.TrimPrefix(eventType, events.TypePrefix))
		} else if passing || warning || critical || blocksChangesOfHealth(triggers, source, eventType, service) {
			byHealth = true
		}
	}
	if len(lost) > 0 {
		faults = append(faults, "the filter blocks this service's "+strings.Join(lost, ", "))
	}
	for _, t := range triggers {
		byHealth = byHealth || unsure && Filter{All: t.Spec.Filters}.queriesHealth()
	}
	if byHealth {
		faults = append(faults, "the filter depends on health, so the sink misses changes and may go on routing to failed instances")
	}
	return faults, unsure
}

func sampleEvent(source *sources.ConsulSource, eventType, subject string, health events.Health) attributes {
	sample := attributes{}
	if overrides := source.Spec.CloudEventOverrides; overrides != nil {
		maps.Copy(sample, overrides.Extensions)
	}
	from, subject := events.Source(source.Namespace, source.Name), events.Escape(subject)
	maps.Copy(sample, attributes{
		"specversion": event.CloudEventsVersionV1, "datacontenttype": event.ApplicationJSON,
		"type": eventType, "source": from, "subject": subject,
		events.ExtensionPartitionKey: cmp.Or(subject, from),
		events.ExtensionDatacenter:   cmp.Or(source.Status.Datacenter, source.Spec.Consul.Datacenter),
		events.ExtensionHealth:       string(health),
	})
	return sample
}

func (s Spec) apply(sample attributes, query sqlOutcome) outcome {
	if len(s.Filters) > 0 {
		return Filter{All: s.Filters}.apply(sample, query)
	}
	return sample.match(s.Filter.Attributes, func(value, want string) bool { return want == "" || value == want })
}

func (f Filter) apply(sample attributes, query sqlOutcome) outcome {
	result := min(
		sample.match(f.Exact, func(value, want string) bool { return value == want }),
		sample.match(f.Prefix, strings.HasPrefix),
		sample.match(f.Suffix, strings.HasSuffix),
	)
	for _, each := range f.All {
		result = min(result, each.apply(sample, query))
	}
	if len(f.Any) > 0 {
		best := blocked
		for _, each := range f.Any {
			best = max(best, each.apply(sample, query))
		}
		result = min(result, best)
	}
	if f.Not != nil {
		result = min(result, passed-f.Not.apply(sample, query))
	}
	if f.CESQL != "" {
		result = min(result, query(f.CESQL, sample))
	}
	return result
}

func (a attributes) match(wanted map[string]string, matches func(value, want string) bool) outcome {
	for name, want := range wanted {
		if a[name] == "" || !matches(a[name], want) {
			return blocked
		}
	}
	return passed
}

var (
	stringLiteral   = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	healthAttribute = regexp.MustCompile(`\b(` + events.ExtensionHealth + `|` + events.ExtensionPreviousHealth + `)\b`)
)

func (f Filter) queriesHealth() bool {
	found := healthAttribute.MatchString(stringLiteral.ReplaceAllString(f.CESQL, "")) || f.Not != nil && f.Not.queriesHealth()
	for _, nested := range [][]Filter{f.All, f.Any} {
		for _, each := range nested {
			found = found || each.queriesHealth()
		}
	}
	return found
}
