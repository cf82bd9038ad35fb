package outbox

import (
	"fmt"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestEveryChangeIsRepeatedWithinAPeriodOfEndlessChurn(t *testing.T) {
	const services, perSecond = 4000, 50
	f := settled(services)
	first := f.now
	var sent []attempt
	for n := range perSecond * 62 {
		f.Observe(f.now, fmt.Sprint("s", n%services), State{Instances: instances(fmt.Sprint("changed-", n))})
		sent = append(sent, f.play(time.Second/perSecond, fast)...)
	}
	repeated := firstDeliveries(ofType(events.TypeServiceSynced, sent))
	for n := range perSecond { // the changes of the first second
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
			f.Observe(f.now, fmt.Sprint("s", (5*n+change)%100), State{Instances: instances(fmt.Sprint(n))})
		}
		f.play(200*time.Millisecond, fast)
	}
	if len(f.services) != 100 {
		t.Errorf("it has %d services, want the 100 that exist", len(f.services))
	}
}
