package names

import (
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

type instanceKey struct{ source, node, id string }

// Verdicts tells what a sink makes of each instance of one service.
type Verdicts map[instanceKey]istiosink.Verdict

// VerdictsOf indexes those of a plan.
func VerdictsOf(planned istiosink.Service) Verdicts {
	all := Verdicts{}
	for _, verdict := range planned.Verdicts {
		all[instanceKey{verdict.Source, verdict.Node, verdict.ID}] = verdict
	}
	return all
}

// Of gives the verdict on a source's instance. It is zero for one that never gets to the sink.
func (v Verdicts) Of(source string, instance events.Instance) istiosink.Verdict {
	return v[instanceKey{source, instance.Node.Name, instance.ID}]
}

// ofRecord gives such an instance a reason too.
func (v Verdicts) ofRecord(record Record) istiosink.Verdict {
	verdict := v.Of(record.Source, record.Instance)
	switch {
	case verdict != istiosink.Verdict{}:
	case wire.Fits(record.Instance):
		verdict.Reason = NotSelected
	default:
		verdict.Reason = problem.TooLarge
	}
	return verdict
}
