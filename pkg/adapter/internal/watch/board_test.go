package watch

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

func reasonsOf(status Status) string {
	reasons := fmt.Sprint(status.Starting, len(status.Problems), status.Err != nil)
	for _, err := range append(status.Warnings, status.Err) {
		reasons += " " + consul.ReasonOf(err)
	}
	return reasons
}

// The log doesn't poll, so it would miss a change that comes with no call and at no time that the last status named.
func TestEachChangeOfTheStatusIsAnnounced(t *testing.T) {
	for name, fault := range map[string]func(*fakeConsul){
		"a rate limit": func(c *fakeConsul) { c.fail(http.StatusTooManyRequests, "") },
		"a failover":   func(c *fakeConsul) { c.fail(http.StatusBadGateway, "", atFirst) },
		"a hang":       func(c *fakeConsul) { c.delay(time.Hour, hasPath(authorizePath)) },
		"no watches":   func(c *fakeConsul) { c.fail(http.StatusForbidden, "", isBlocking) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.start(twoAddresses)
				var heard atomic.Pointer[string]
				go func() {
					for r.Context().Err() == nil {
						changed := r.statusChanged.Next()
						status := r.watcher.Status()
						heard.Store(new(reasonsOf(status)))
						clock.Await(r.Context(), changed, status.Until)
					}
				}()
				seen := sets.New[string]()
				compare := func(span time.Duration) {
					for end := time.Now().Add(span); time.Now().Before(end) && !r.Failed(); {
						time.Sleep(100*time.Millisecond + time.Microsecond) // That is never the very moment of a deadline.
						synctest.Wait()
						want := reasonsOf(r.watcher.Status())
						seen.Insert(want)
						if got := *heard.Load(); got != want {
							r.Errorf("the last word was %q, and the status is %q", got, want)
						}
					}
				}
				fault(r.consul)
				r.consul.set("web", "a")
				compare(time.Minute)
				r.consul.heal()
				compare(3 * time.Minute)
				if len(seen) < 2 {
					r.Errorf("the status stayed %q", sets.List(seen))
				}
			})
		})
	}
}
