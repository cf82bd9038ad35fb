package reconciler

import (
	"fmt"
	"slices"
	"time"

	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
)

// warn sets a condition that doesn't count towards Ready. It is True where there is no cause.
func warn(sink *sinks.IstioSink, condition apis.ConditionType, cause lease.Condition) {
	common.Warn(sink.Status.Manage(), condition, cause.Reason, cause.Message)
}

// markSourcesFound keeps a sink from being Ready while nothing can feed it. One missing source among others is a warning,
// so that it doesn't make the claims of every team unready.
func markSourcesFound(conditions apis.ConditionManager, listed []listedSource) {
	if slices.ContainsFunc(listed, func(source listedSource) bool { return !source.missing }) {
		conditions.MarkTrue(sinks.ConditionSourcesFound)
		return
	}
	why := sourceNotFound(listed[0])
	conditions.MarkFalse(sinks.ConditionSourcesFound, why.Reason, "%s", why.Message)
}

func sourceNotFound(source listedSource) lease.Condition {
	return lease.Condition{Reason: "SourceNotFound", Message: fmt.Sprintf("there is no ConsulSource %s: create it, or remove it from spec.sources to remove its services from the mesh", source.name)}
}

// whyUnheard gives the likeliest cause that a source's listings don't arrive, if some don't.
func whyUnheard(listed []listedSource, seen lease.Report) lease.Condition {
	for _, source := range listed {
		switch {
		case source.missing:
			return sourceNotFound(source)
		case source.signingSecret == "":
			return lease.Condition{Reason: "SigningKeyMissing", Message: fmt.Sprintf("ConsulSource %s is in another namespace: copy its signing Secret to this one, and name the copy as its signingSecret in spec.sources", source.name)}
		}
	}
	find := func(state sinks.SourceState) int {
		return slices.IndexFunc(seen.Sources, func(source sinks.SourceStatus) bool { return source.State == state })
	}
	silent := find(sinks.SourceSilent)
	waiting := find(sinks.SourceWaiting)
	switch {
	case silent < 0 && waiting < 0:
		return lease.Condition{}
	case seen.Delivery.Reason != "":
		return seen.Delivery
	case silent >= 0:
		return lease.Condition{Reason: "SourceSilent", Message: fmt.Sprintf(
			"the list of services doesn't arrive from ConsulSource %s, so its endpoints may be out of date: check that it is Ready, and that the Trigger lets %s through",
			seen.Sources[silent].Name, events.TypeCatalogListed)}
	default:
		return lease.Condition{Reason: "AwaitingListing", Message: "the sink is waiting for the first catalog.listed event from ConsulSource " + seen.Sources[waiting].Name}
	}
}

// whyRefusing leaves out the refusals that anyone can cause. Those count only where a source isn't heard.
func whyRefusing(flags features, seen lease.Report) lease.Condition {
	switch seen.Delivery.Reason {
	case access.ReasonIngressUnreadable, access.ReasonTokenKeysUnavailable:
		return seen.Delivery
	case access.ReasonSenderForbidden:
		if flags.invalid.Reason == "" {
			return seen.Delivery
		}
	}
	return flags.invalid
}

func whyHeld(seen lease.Report) lease.Condition {
	for _, source := range seen.Sources {
		if source.HeldUntil != nil {
			until := source.HeldUntil.UTC().Format(time.RFC3339)
			if seen.Pause != nil {
				until += ", plus the length of the pause"
			}
			return lease.Condition{Reason: "RemovalsHeld", Message: fmt.Sprintf(
				"%d services of ConsulSource %s disappeared at once, and stay in the mesh until %s: check Consul and the source's selection; to remove them now, give the annotation %s a new value",
				source.HeldRemovals, source.Name, until, sinks.ReleaseAnnotation)}
		}
	}
	return lease.Condition{}
}

func whyPaused(sink *sinks.IstioSink) lease.Condition {
	pause := sink.Status.Pause
	switch {
	case pause != nil:
		return lease.Condition{Reason: "Paused", Message: fmt.Sprintf(
			"the sink is paused, and %d changes to %d services are waiting: to resume, set spec.paused to false", pause.WaitingChanges, pause.WaitingServices)}
	case sink.Spec.Paused:
		return lease.Condition{Reason: "Pausing", Message: "spec.paused is set, but the sink's pod hasn't confirmed the pause yet"}
	}
	return lease.Condition{}
}

func warnOfClaims(sink *sinks.IstioSink) error {
	status := &sink.Status
	if len(status.ClaimNamespaces) == 0 {
		return status.Manage().ClearCondition(sinks.ConditionClaimsServed)
	}
	var why lease.Condition
	if at := slices.IndexFunc(status.ClaimNamespaces, func(n sinks.ClaimNamespace) bool { return n.Failure != "" }); at >= 0 {
		failing := status.ClaimNamespaces[at]
		why = lease.Condition{Reason: "NamespaceUnusable", Message: fmt.Sprintf("the sink can't work in the namespace %s: %s", failing.Name, failing.Failure)}
	}
	warn(sink, sinks.ConditionClaimsServed, why)
	return nil
}
