package reconciler

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// matchedServices lists the claimed services for which the sink's pod must judge a match, each with its last verdict.
func matchedServices(sink *sinks.IstioSink, claims []*sinks.ServiceClaim, report lease.Report) (listed []sinks.MatchedService) {
	judged := *sink
	judged.Status.MatchedServices = slices.Concat(sink.Status.MatchedServices, report.Claims.Matched)
	delegations := translate.DelegationsOf(&judged)
	for _, claim := range claims {
		if delegations.HaveMatch(claim.Namespace, claim.ServiceName()) {
			listed = append(listed, delegations.Verdict(claim.Namespace, claim.ServiceName()))
		}
	}
	slices.SortFunc(listed, translate.CompareMatched)
	return slices.Compact(listed)
}
