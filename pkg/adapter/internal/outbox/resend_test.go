package outbox

import (
	"fmt"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// churn changes one service after another, and gives all that was sent meanwhile.
func (f *fixture) churn(perSecond, changes int) (sent []attempt) {
	for n := range changes {
		f.Observe(f.now, fmt.Sprint("s", n%f.catalog.Len()), instances(fmt.Sprint("changed-", n)), 0)
		sent = append(sent, f.play(time.Second/time.Duration(perSecond), fast)...)
	}
	return sent
}

func TestResendsYieldToChanges(t *testing.T) {
	const services, seconds = 1200, 20
	const round = services * seconds / 60
	for perSecond, want := range map[int][2]int{
		5:  {2 * 5 * (seconds - 5), 2 * 5 * seconds},
		50: {0, resendBurst},
	} {
		sent := settled(services).churn(perSecond, perSecond*seconds)
		changes, resends := len(ofType(events.TypeServiceUpdated, sent)), len(ofType(events.TypeServiceSynced, sent))-round
		if changes != perSecond*seconds || resends < want[0]-2 || resends > want[1] {
			t.Errorf("at %d changes a second, %d changes and %d resends were sent, want all and from %d to %d", perSecond, changes, resends, want[0], want[1])
		}
	}
}

func TestEveryChangeIsRepeatedAfterChurn(t *testing.T) {
	f := settled(200)
	f.rounds.nextResync = f.now.Add(time.Hour) // The rounds would repeat them too.
	f.churn(100, 1000)
	repeated := firstDeliveries(ofType(events.TypeServiceSynced, f.play(200/resendRate*time.Second+2*time.Second, fast)))
	if len(repeated) != 200 {
		t.Errorf("%d of 200 services were repeated", len(repeated))
	}
	if f.play(time.Minute, fast); len(f.resends.waiting) > 0 {
		t.Errorf("%d resends still wait", len(f.resends.waiting))
	}
}

func TestEveryChangeIsRepeatedWithinAPeriodOfEndlessChurn(t *testing.T) {
	f := settled(4000)
	first := f.now
	repeated := firstDeliveries(ofType(events.TypeServiceSynced, f.churn(50, 50*62)))
	for n := range 50 { // the changes of the first second
		if at, ok := repeated[fmt.Sprint("s", n)]; !ok || at.Sub(first) > 61*time.Second {
			t.Errorf("s%d was repeated at %s", n, at)
		}
	}
}

func TestServicesThatLeaveAmidChurnAreForgotten(t *testing.T) {
	f := settled(100)
	for n := range 5 * 60 * 5 {
		job := fmt.Sprint("job-", n)
		f.set(job, "a")
		f.set(job)
		for change := range 5 {
			f.Observe(f.now, fmt.Sprint("s", (5*n+change)%100), instances(fmt.Sprint(n)), 0)
		}
		f.play(200*time.Millisecond, fast)
	}
	if most := 100 + 5*70; len(f.services) > most || len(f.resends.waiting) > most {
		t.Errorf("it has %d services and %d resends, want those of one period at most", len(f.services), len(f.resends.waiting))
	}
}
