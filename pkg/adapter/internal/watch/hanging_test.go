package watch

import (
	"net/http"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// promised is how soon a difference that can be seen must be reported.
const promised = 30 * time.Second

// delay holds back the matching requests.
func (c *fakeConsul) delay(period time.Duration, match func(*http.Request) bool) {
	c.interceptWith(func(_ http.ResponseWriter, r *http.Request) bool {
		if match(r) {
			select {
			case <-time.After(period):
			case <-r.Context().Done():
			}
		}
		return r.Context().Err() != nil
	})
}

func TestARemovalThatWaitsForAPermissionCheckIsReported(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(200) // So many that the audit doesn't come to web.
		r.start(sources.Watches{})
		r.consul.delay(time.Hour, hasPath(authorizePath))
		r.consul.set("web", "a")
		time.Sleep(promised - time.Second)
		r.expectError(consul.ReasonReadsBehind)
	})
}

func TestNewServicesThatWaitTheirTurnAreReported(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.consul.delay(3*time.Second, hasPath(healthPath+"app"))
		r.addServices(200)
		time.Sleep(promised - time.Second)
		if problems := r.watcher.Status().Problems; len(problems) < 100 {
			r.Errorf("%d services are named, want all that are waiting", len(problems))
		}
		r.consul.heal()
		time.Sleep(time.Minute)
		r.expectError("")
	})
}

func TestServicesArePolledWhileChecksHang(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(100)
		r.consul.delay(time.Hour, hasPath("/v1/health/state"))
		r.start(sources.Watches{Consul: sources.Consul{MaxWatches: 10}})
		time.Sleep(5 * time.Second)
		r.consul.setHealthy("web", "a")
		time.Sleep(15 * time.Second)
		r.expect("web", "a")
		r.expectWarnings(consul.ReasonPolling)
	})
}
