package sink

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
)

// status is how a session was doing at one moment.
type status struct {
	at         time.Time
	starting   bool
	generation int64
	failure    lease.Condition

	// The rest is zero while it is starting. Problems include the output's.
	pipeline.Status
	output   output.Status
	delivery lease.Condition
	claims   lease.ClaimsReport
	// waiting is nil unless the sink is paused.
	waiting map[string]int
}

// report gives it as the controller reads it.
func (s *status) report(revision string) lease.Report {
	report := lease.Report{
		Revision:   revision,
		Generation: s.generation,
		Starting:   s.starting,
		Failure:    s.failure,
		Delivery:   s.delivery,
		MCP:        s.output.MCP,
		Claims:     s.claims,
		Totals:     problem.Totals(s.Services, s.Instances, s.Problems),
	}
	for _, source := range s.Sources {
		report.Sources = append(report.Sources, source.SourceStatus)
	}
	if s.waiting != nil {
		report.Pause = &sinks.PauseStatus{WaitingServices: int32(len(s.waiting))}
		for _, changes := range s.waiting {
			report.Pause.WaitingChanges += int32(changes)
		}
	}
	return report
}

// fault is a reason for a condition to be False, and the source or the namespace that it is about, if any.
type fault struct{ reason, subject string }

// faults gives each with its cause. It leaves out the session's own activities, which log their failures themselves.
func (s *status) faults() map[fault]string {
	faults := map[fault]string{}
	if failure := s.output.Failure; failure.Reason != "" {
		faults[fault{reason: failure.Reason}] = failure.Message
	}
	for namespace, failure := range s.claims.Failures {
		faults[fault{"NamespaceUnusable", namespace}] = "in the namespace " + namespace + ": " + failure
	}
	for _, source := range s.Sources {
		if source.State == sinks.SourceSilent {
			faults[fault{"SourceSilent", source.Name}] = "no catalog.listed event arrives from ConsulSource " + source.Name
		}
		if source.HeldUntil != nil {
			faults[fault{"RemovalsHeld", source.Name}] = fmt.Sprintf("%d services of ConsulSource %s disappeared at once, and stay in the mesh until %s",
				source.HeldRemovals, source.Name, source.HeldUntil.UTC().Format(time.RFC3339))
		}
	}
	return faults
}

// whyUnanswered is the failure of an output that waits for the whole catalog.
func whyUnanswered(missing catalog.Missing, isPaused bool) lease.Condition {
	why := "the last service has only just arrived"
	switch {
	case isPaused:
		why = "the sink was paused before it had all services"
	case len(missing.Listings) > 0:
		why = "no catalog.listed event has arrived from " + strings.Join(missing.Listings, " or ")
	case len(missing.Services) > 0:
		why = fmt.Sprintf("no event has arrived yet for %d of the listed services, such as %.128s", len(missing.Services), events.Escape(slices.Min(missing.Services)))
	}
	return lease.NewCondition("CatalogIncomplete", fmt.Errorf("the sink won't answer istiod until it has the whole catalog, because a partial answer would remove hosts: %s", why))
}
