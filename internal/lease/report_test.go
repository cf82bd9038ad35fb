package lease

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

func TestWithDestinationLeavesTextFromConsulAlone(t *testing.T) {
	report := func(name string) Report {
		return Report{
			Delivery: Condition{Reason: "DeliveryFailing", Message: name + ` answers 413 (services: "the destination")`},
			Totals: common.Totals{Problems: []common.Problem{
				problem.New("web", problem.Undeliverable, "its events can't be delivered: "+name+" answers 413"),
				problem.New("db", problem.Unreadable, `Consul answers 500: "the destination"`),
			}},
		}
	}
	if diff := cmp.Diff(report("Broker default"), report(Destination).WithDestination("Broker default")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	long := report(Destination).WithDestination(strings.Repeat("x", 1000))
	if condition, message := len(long.Delivery.Message), len(long.Totals.Problems[0].Message); condition != 600 || message != 400 {
		t.Errorf("the condition has %d characters and the problem %d, want 600 and 400", condition, message)
	}
	if healthy := (Report{}).WithDestination("Broker default"); healthy.Delivery != (Condition{}) {
		t.Errorf("a report with no fault got the condition %+v", healthy.Delivery)
	}
}
