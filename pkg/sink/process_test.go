package sink

import (
	"testing"
	"testing/synctest"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

func TestARequestWakesWhenThePodsOwnSessionBegins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &process{elector: &lease.Elector{Identity: "self"}}
		woken := make(chan bool, 1)
		go func() {
			p.awaitLeader(t.Context())
			woken <- true
		}()
		for want, l := range []*leader{nil, {}} {
			synctest.Wait()
			p.setLeader(l)
			synctest.Wait()
			if len(woken) != want {
				t.Errorf("with a leader: %t, %d requests woke", l != nil, len(woken))
			}
		}
	})
}
