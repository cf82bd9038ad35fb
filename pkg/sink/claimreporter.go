package sink

import (
	"context"
	"fmt"
	"maps"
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
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
)

// Churn in Consul must not turn into churn of statuses.
const (
	statusesPerSecond = 20
	// statusRest is the least time between two writes that change no condition.
	statusRest = 5 * time.Second
)

// claimReporter keeps the sink's part of each claim's status current.
type claimReporter struct {
	client  kubernetes.Client
	leader  *leader
	monitor *monitor
	// written is when each claim's status last was.
	written map[types.UID]time.Time
}

func newClaimReporter(client kubernetes.Client, l *leader, m *monitor) *claimReporter {
	return &claimReporter{client: client, leader: l, monitor: m, written: map[types.UID]time.Time{}}
}

// run writes a batch each second, until the context ends.
func (r *claimReporter) run(ctx context.Context) {
	wait.UntilWithContext(ctx, r.writeBatch, time.Second)
}

func (r *claimReporter) writeBatch(ctx context.Context) {
	now := time.Now()
	maps.DeleteFunc(r.written, func(_ types.UID, at time.Time) bool { return now.Sub(at) > time.Hour })
	claims, teams := r.leader.seeClaims()
	due := r.outdated(now, claims)
	slices.SortFunc(due, func(a, b *sinks.ServiceClaim) int { return r.written[a.UID].Compare(r.written[b.UID]) })
	failed := map[string]error{}
	for _, claim := range due[:min(len(due), statusesPerSecond)] {
		err := r.client.UpdateClaimStatus(ctx, claim)
		switch {
		case err == nil:
			r.written[claim.UID] = now
		case apierrors.IsConflict(err) || apierrors.IsNotFound(err): // The watch brings what has become of it.
		default:
			r.written[claim.UID] = now.Add(-statusRest) // It goes behind those that have waited longer.
			failed[claim.Namespace] = fmt.Errorf("writing the status of ServiceClaim %s: %w", claim.Name, err)
		}
	}
	for namespace, t := range teams {
		t.team.noteStatusWrites(failed[namespace])
	}
}

// outdated gives the claims whose status should change, with the new one.
func (r *claimReporter) outdated(now time.Time, claims []seenClaim) (outdated []*sinks.ServiceClaim) {
	latest := r.monitor.latest.Load()
	if len(claims) == 0 || latest == nil || latest.starting {
		return nil
	}
	problems := map[string][]common.Problem{}
	for _, p := range latest.Problems {
		problems[p.Service] = append(problems[p.Service], p)
	}
	for _, c := range claims {
		c.seen.Problems = problems[problem.New(c.service, "", "").Service]
		before := c.claim.Status
		next := *c.claim
		next.Status = claimstatus.Report(before, c.seen)
		isUrgent := next.Status.AppliedGeneration != before.AppliedGeneration ||
			!isSameCondition(next.Status.GetCondition(sinks.ConditionApplied), before.GetCondition(sinks.ConditionApplied))
		hasRested := now.Sub(r.written[next.UID]) >= statusRest
		if isUrgent || hasRested && !equality.Semantic.DeepEqual(next.Status.ClaimedService, before.ClaimedService) {
			outdated = append(outdated, &next)
		}
	}
	return outdated
}

func isSameCondition(a, b *apis.Condition) bool {
	return b != nil && a.Status == b.Status && a.Reason == b.Reason
}
