package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
)

// markReport takes in the report of a leader that is at work. The controller's own failures go before what that says.
func markReport(ctx context.Context, registrar *registrars.ConsulRegistrar, report lease.Report, failures []registrars.ClaimStatus) error {
	reported, err := lease.Unpack[[]registrars.ClaimStatus](report.Registrar.Claims)
	if err != nil {
		return fmt.Errorf("reading the registrar's report: %w", err)
	}
	claims := slices.Concat(failures, reported)
	compare := func(a, b registrars.ClaimStatus) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(claims, compare)
	status := &registrar.Status
	status.Claims = slices.CompactFunc(claims, func(a, b registrars.ClaimStatus) bool { return compare(a, b) == 0 })
	status.Datacenter = report.Datacenter
	workload.SetTotals(ctx, registrar, &status.Totals, report.Totals)
	common.Warn(status.Manage(), registrars.ConditionRegisteringNormally, report.Warning.Reason, report.Warning.Message)
	why := whyUnregistered(status)
	common.Warn(status.Manage(), registrars.ConditionClaimsRegistered, why.Reason, why.Message)
	return nil
}

// whyUnregistered also looks at the problems, which have the instances that can't be removed after their claim.
func whyUnregistered(status *registrars.ConsulRegistrarStatus) lease.Condition {
	for _, claim := range status.Claims {
		if claim.Reason != "" {
			return lease.Condition{Reason: claim.Reason, Message: fmt.Sprintf("ServiceClaim %s/%s: %s", claim.Namespace, claim.Name, claim.Message)}
		}
	}
	if len(status.Problems) > 0 {
		first := status.Problems[0]
		return lease.Condition{Reason: first.Reason, Message: first.Service + ": " + first.Message}
	}
	return lease.Condition{}
}
