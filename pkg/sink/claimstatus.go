package sink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/claimstatus"
)

// Churn in Consul must not turn into churn of statuses.
const (
	statusesPerSecond = 20
	// statusRest is the least time between two writes that change no condition.
	statusRest = 5 * time.Second
)

// reportToClaims keeps the sink's part of each claim's status current, until the context ends.
func (s *session) reportToClaims(ctx context.Context) {
	written := map[types.UID]time.Time{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		now := time.Now()
		for uid, at := range written {
			if now.Sub(at) > time.Hour {
				delete(written, uid)
			}
		}
		due := s.outdatedClaims(func(claim *sinks.ServiceClaim) bool { return now.Sub(written[claim.UID]) < statusRest })
		slices.SortFunc(due, func(a, b *sinks.ServiceClaim) int { return written[a.UID].Compare(written[b.UID]) })
		failures := map[string]error{}
		for _, claim := range due[:min(len(due), statusesPerSecond)] {
			// After a conflict, the watch brings the newer claim.
			if err := s.client.UpdateClaimStatus(ctx, claim); err == nil {
				written[claim.UID] = now
			} else if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
				written[claim.UID] = now.Add(-statusRest) // It goes behind those that have waited longer.
				failures[claim.Namespace] = fmt.Errorf("writing the status of ServiceClaim %s: %w", claim.Name, err)
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, t := range s.teams {
			t.statusErr = failures[t.namespace]
		}
	}, time.Second)
}

// outdatedClaims gives those whose status should change, with the new one.
func (s *session) outdatedClaims(isResting func(*sinks.ServiceClaim) bool) (outdated []*sinks.ServiceClaim) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := s.latest.Load()
	if len(s.pipeline.Claims()) == 0 || latest == nil || latest.starting {
		return nil
	}
	problems := map[string][]common.Problem{}
	for _, p := range latest.Problems {
		problems[p.Service] = append(problems[p.Service], p)
	}
	for service, inForce := range s.pipeline.Claims() {
		claim := cmp.Or(s.teams[inForce.Namespace].claims[inForce.Name], inForce)
		next := *claim
		next.Status = claimstatus.Report(claim.Status, claimstatus.Seen{
			Summary: s.pipeline.Summary(service), Problems: problems[problem.New(service, "", "").Service],
			IsWritten: s.output.IsWritten(service, claim.Namespace), IsPaused: s.paused,
		})
		isUrgent := next.Status.AppliedGeneration != claim.Status.AppliedGeneration || !sameCondition(next.Status.GetCondition(sinks.ConditionApplied), claim.Status.GetCondition(sinks.ConditionApplied))
		if isUrgent || !isResting(claim) && !equality.Semantic.DeepEqual(next.Status.ClaimedService, claim.Status.ClaimedService) {
			outdated = append(outdated, &next)
		}
	}
	return outdated
}

func sameCondition(a, b *apis.Condition) bool {
	return b != nil && a.Status == b.Status && a.Reason == b.Reason
}
