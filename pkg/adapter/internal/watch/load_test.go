package watch

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestTheLeaderIsSparedAtRest(t *testing.T) {
	for _, filter := range []string{"", "a filter that matches nothing"} {
		withRig(t, func(r *rig) {
			r.addServices(1000)
			r.start(sources.Watches{Services: sources.ServiceWatch{Filter: filter}})
			began := time.Now()
			time.Sleep(3 * time.Minute)
			r.expectAtMost(120, r.consul.count(began, toLeader), "reads of the leader in 180 s")
			r.expectError("")
			r.expectWarnings()
		})
	}
}

func TestOneFailureCostsOneRetry(t *testing.T) {
	for _, status := range []int{http.StatusInternalServerError, http.StatusServiceUnavailable} {
		withRig(t, func(r *rig) {
			r.addServices(200)
			r.start(sources.Watches{})
			var failed atomic.Bool
			r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
				first := request.URL.Path == listPath && !failed.Swap(true)
				if first {
					w.WriteHeader(status)
				}
				return first
			})
			began := time.Now()
			for range 60 {
				time.Sleep(100 * time.Millisecond)
				r.expectError("")
				r.expectWarnings()
			}
			if !failed.Load() {
				r.Fatal("the list wasn't read")
			}
			r.expectAtMost(5, r.consul.count(began, func(request *http.Request) bool { return !isBlocking(request) }), "reads")
		})
	}
}

func TestAnOutageIsReadOffFollowers(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(1000)
		r.start(sources.Watches{})
		r.consul.fail(http.StatusInternalServerError, "broken")
		time.Sleep(3 * time.Minute)
		began := time.Now()
		time.Sleep(time.Minute)
		r.expectAtMost(20*60, r.consul.count(began), "requests in a minute")
		if r.expectError(consul.ReasonConsulError); r.vouchesFor("web") || len(r.watcher.Status().Problems) > 0 {
			r.Errorf("web is resent as current, or single services are blamed: %v", r.watcher.Status().Problems)
		}

		began = time.Now()
		r.consul.heal()
		time.Sleep(10 * time.Second)
		r.expectError("")
		r.expectAtMost(100, r.consul.count(began, toLeader), "reads of the leader")
		if !r.vouchesFor("web") {
			r.Error("web isn't resent")
		}
		r.expectAllFollowed(1000, "e", 5*time.Second)
		r.expectRemoved()
	})
}

// limitRate refuses what is over a rate, and counts that.
func (c *fakeConsul) limitRate(perSecond, status int) *atomic.Int64 {
	limiter, refused := rate.NewLimiter(rate.Limit(perSecond), perSecond), &atomic.Int64{}
	c.interceptWith(func(w http.ResponseWriter, _ *http.Request) bool {
		if limiter.Allow() {
			return false
		}
		refused.Add(1)
		w.WriteHeader(status)
		return true
	})
	return refused
}

func TestAFirstSyncUnderARateLimit(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		withRig(t, func(r *rig) {
			r.addServices(300)
			refused := r.consul.limitRate(10, status)
			r.start(sources.Watches{})
			r.expectWarnings(consul.ReasonRateLimited)
			time.Sleep(2 * time.Minute)
			r.expect("web", "a b")
			r.expectAtMost(200, int(refused.Load()), "refusals")

			time.Sleep(5 * time.Minute)
			r.expectError("")
			r.consul.set("web", "a")
			time.Sleep(2 * time.Second)
			r.expect("web", "a")
			r.expectAllFollowed(300, "e", time.Minute)
			r.expectRemoved("b")
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.consul.interceptWith(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Retry-After", "20")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		time.Sleep(auditPeriod)
		began := time.Now()
		r.consul.heal()
		time.Sleep(14 * time.Second)
		r.expectAtMost(0, r.consul.count(began), "requests during the pause")
		r.expectWarnings(consul.ReasonRateLimited)
		r.consul.set("job", "d")
		time.Sleep(10 * time.Second)
		r.expect("job", "d")
	})
}

func TestAServiceThatIsAlwaysRefusedIsNamed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.consul.fail(http.StatusServiceUnavailable, "busy", hasPath(healthPath+"web"))
		r.consul.set("web", "a", "b", "e")
		time.Sleep(25 * time.Second)
		r.expectError(consul.ReasonRateLimited)
		if problems := r.watcher.Status().Problems; len(problems) != 1 || problems[0].Service != "web" {
			r.Errorf("the problems are %v, want one of web", problems)
		}
		r.expectWarnings()
	})
}

func TestChurnDoesNotUseUpARateLimit(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(40)
		r.start(sources.Watches{})
		r.consul.limitRate(7, http.StatusTooManyRequests)
		// The first changes reach open queries. The second need those to have been opened again.
		for _, node := range []string{"e", "f"} {
			for n := range 40 {
				r.consul.set(fmt.Sprint("app", n), "d", node)
			}
			for n := range 300 {
				r.consul.set("db", "c", fmt.Sprint("node", n%2))
				time.Sleep(100 * time.Millisecond)
			}
			for n := 0; n < 40 && !r.Failed(); n++ {
				r.expect(fmt.Sprint("app", n), "d "+node)
			}
		}
	})
}

func TestARefusalOfAllRequestsIsAnOutage(t *testing.T) {
	for status, reason := range map[int]string{
		http.StatusBadGateway: consul.ReasonConsulError, http.StatusServiceUnavailable: consul.ReasonConsulError, http.StatusTooManyRequests: consul.ReasonRateLimited,
	} {
		withRig(t, func(r *rig) {
			r.start(sources.Watches{})
			r.consul.fail(status, "no server is available")
			time.Sleep(25 * time.Second)
			r.expectError(reason)
			if r.vouchesFor("db") {
				r.Errorf("under %d, what was read before is resent as current", status)
			}
			r.consul.heal()
			r.consul.set("web", "a")
			time.Sleep(20 * time.Second)
			r.expect("web", "a")
			r.expectError("")
		})
	}
}
