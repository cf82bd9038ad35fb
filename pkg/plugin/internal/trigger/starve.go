package trigger

import (
	"regexp"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var (
	serviceTypes = []string{events.TypeServiceRegistered, events.TypeServiceUpdated, events.TypeServiceDeregistered, events.TypeServiceSynced}
	healths      = []events.Health{events.Passing, events.Warning, events.Critical}
)

// Withholds reports whether the Triggers are sure to pass none of a service's events. It does evaluate CESQL.
func Withholds(triggers []*Trigger, source *sources.ConsulSource, service string) bool {
	for _, eventType := range serviceTypes {
		for _, health := range healths {
			if outcomeOf(triggers, newSample(source, eventType, service, health).withCESQL()) != eventfilter.Blocked {
				return false
			}
		}
	}
	return true
}

func outcomeOf(triggers []*Trigger, e eventfilter.Event) (best eventfilter.Outcome) {
	for _, t := range triggers {
		best = max(best, t.Spec.filter().Apply(e))
	}
	return best
}

func blocksChangesOfHealth(triggers []*Trigger, source *sources.ConsulSource, eventType, service string) bool {
	return eventType == events.TypeServiceUpdated && slices.ContainsFunc(healths, func(previous events.Health) bool {
		sample := newSample(source, eventType, service, events.Passing)
		sample[events.ExtensionPreviousHealth] = string(previous)
		return outcomeOf(triggers, sample.withoutCESQL()) == eventfilter.Blocked
	})
}

// Starvation tells which of the events that a sink needs for one service get through none of its Triggers.
// With no service, it looks only at the listings. It is unsure where that depends on CESQL, which it doesn't evaluate.
func Starvation(triggers []*Trigger, source *sources.ConsulSource, service string) (faults []string, unsure bool) {
	isBlocked := func(eventType, subject string, health events.Health) bool {
		best := outcomeOf(triggers, newSample(source, eventType, subject, health).withoutCESQL())
		unsure = unsure || best == eventfilter.Unknown
		return best == eventfilter.Blocked
	}
	if isBlocked(events.TypeCatalogListed, "", "") {
		faults = append(faults, "the filter blocks catalog.listed, so a missed removal is never repaired")
	}
	if service == "" {
		return faults, unsure
	}
	var lost []string
	byHealth := false
	for _, eventType := range serviceTypes {
		passing := isBlocked(eventType, service, events.Passing)
		warning := isBlocked(eventType, service, events.Warning)
		critical := isBlocked(eventType, service, events.Critical)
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
		byHealth = byHealth || unsure && slices.ContainsFunc(t.Spec.filter().Expressions(), queriesHealth)
	}
	if byHealth {
		faults = append(faults, "the filter depends on health, so the sink misses changes and may go on routing to failed instances")
	}
	return faults, unsure
}

var (
	stringLiteral   = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	healthAttribute = regexp.MustCompile(`\b(` + events.ExtensionHealth + `|` + events.ExtensionPreviousHealth + `)\b`)
)

func queriesHealth(expression string) bool {
	return healthAttribute.MatchString(stringLiteral.ReplaceAllString(expression, ""))
}
