package watch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestRefusedBlockingQueriesTurnToPolling(t *testing.T) {
	refuse := func(status int) func(*fakeConsul) {
		return func(c *fakeConsul) { c.fail(status, "no", isBlocking) }
	}
	for name, fault := range map[string]func(*fakeConsul){
		"403": refuse(http.StatusForbidden), "502": refuse(http.StatusBadGateway), "503": refuse(http.StatusServiceUnavailable),
		"the index is dropped": func(c *fakeConsul) {
			c.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
				r = r.Clone(r.Context())
				r.URL.RawQuery = ""
				c.ServeHTTP(w, r)
				return true
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.addServices(200)
				fault(r.consul)
				r.start(sources.Watches{})
				time.Sleep(10 * time.Second)
				began := time.Now()
				for range 120 {
					time.Sleep(time.Second)
					r.expectWarnings(consul.ReasonPolling)
				}
				r.expectAtMost(6*120, r.consul.count(began), "requests in 120 s")
				r.expectAllFollowed(200, "e", 5*time.Second)
				r.expectError("")

				r.consul.heal()
				time.Sleep(2 * time.Minute)
				r.expectWarnings()
				r.expectAllFollowed(200, "f", 100*time.Millisecond)
			})
		})
	}
}

func TestServicesWithoutAWatchArePolledWhileChecksCannotBeRead(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(100)
		r.consul.fail(http.StatusForbidden, "blocked", hasPath("/v1/health/state"))
		r.start(sources.Watches{Consul: sources.Consul{MaxWatches: 10}})
		time.Sleep(time.Minute)
		r.consul.setHealthy("web", "a")
		time.Sleep(5 * time.Second)
		r.expect("web", "a")
		r.expectError("")
		r.expectWarnings(consul.ReasonPolling)

		t.Log("Where polling is too slow, the source is in doubt.")
		r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
			if time.Sleep(2 * time.Second); hasPath("/v1/health/state")(request) {
				w.WriteHeader(http.StatusForbidden)
				return true
			}
			return false
		})
		time.Sleep(15 * time.Second)
		r.expectError(consul.ReasonReadsBehind)
		r.consul.heal()
		time.Sleep(20 * time.Second)
		r.expectError("")
		r.expectWarnings()
	})
}

// balancer has a connection to Consul for each request, and cuts those that are idle for too long.
type balancer struct {
	connections      int64
	idle             time.Duration
	open, full, cuts atomic.Int64
}

func (b *balancer) standBefore(c *fakeConsul) {
	c.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
		defer b.open.Add(-1)
		if b.open.Add(1) > b.connections {
			b.full.Add(1)
			w.WriteHeader(http.StatusBadGateway)
			return true
		}
		ctx, cancel := context.WithTimeout(r.Context(), b.idle)
		defer cancel()
		if c.ServeHTTP(w, r.WithContext(ctx)); ctx.Err() != nil {
			b.cuts.Add(1)
			*w.(*httptest.ResponseRecorder) = *httptest.NewRecorder()
			w.WriteHeader(http.StatusGatewayTimeout)
		}
		return true
	})
}

func TestWatchesAreLimitedToWhatABalancerBears(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(300)
		b := &balancer{connections: 200, idle: time.Hour}
		b.standBefore(r.consul)
		r.start(sources.Watches{})
		time.Sleep(30 * time.Second)
		r.expect("web", "a b")
		r.expectWarnings(consul.ReasonWatchesLimited)
		time.Sleep(10 * time.Minute)
		full := 0
		for range 600 {
			if time.Sleep(time.Second); b.open.Load() >= b.connections {
				full++
			}
		}
		r.expectAtMost(15, full, "seconds of 600 with no connection left")
		r.expectAllFollowed(300, "e", 10*time.Second)
		r.expectRemoved()

		r.consul.heal()
		time.Sleep(7 * time.Minute)
		r.expectWarnings()
	})
}

// Queries that were opened together end late, so those on trial must make room by themselves.
func TestTryingMoreWatchesFillsABalancerBriefly(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(300)
		b := &balancer{connections: 200, idle: time.Hour}
		b.standBefore(r.consul)
		r.start(sources.Watches{})
		time.Sleep(30 * time.Second)
		longest, spell := 0, 0
		for second := range 450 {
			for n := 0; n < 300 && second%30 == 0; n++ {
				r.consul.set(fmt.Sprint("app", n), "d", fmt.Sprint("node", second))
			}
			if time.Sleep(time.Second); b.open.Load() < b.connections {
				spell = 0
			} else {
				spell++
			}
			longest = max(longest, spell)
		}
		r.expectAtMost(5, longest, "seconds in a row with no connection left")
	})
}

func TestWaitsStayUnderAnIdleTimeout(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(100)
		b := &balancer{connections: 1000, idle: 30 * time.Second}
		b.standBefore(r.consul)
		r.start(sources.Watches{})
		time.Sleep(time.Minute)
		before := b.cuts.Load()
		time.Sleep(10 * time.Minute)
		r.expectAtMost(4, int(b.cuts.Load()-before), "cuts in 10 minutes, once the timeout is known")
		r.expectAllFollowed(100, "e", 100*time.Millisecond)

		r.consul.heal()
		time.Sleep(7 * time.Minute)
		began := time.Now()
		time.Sleep(4 * time.Minute)
		r.expectAtMost(300, r.consul.count(began, isBlocking), "queries in 4 minutes, once the timeout is gone")
	})
}

// Queries that were opened together are cut at the same age by a restart too.
func TestOneEarlyCutDoesNotShortenWaitsForLong(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(100)
		b := &balancer{connections: 1000, idle: 4 * time.Second}
		b.standBefore(r.consul)
		r.start(sources.Watches{})
		r.consul.heal()
		time.Sleep(time.Minute)
		began := time.Now()
		time.Sleep(time.Minute)
		r.expectAtMost(100, r.consul.count(began, isBlocking), "queries in the second minute")
	})
}

func TestTheUserBoundsWatchesAndWaits(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(100)
		b := &balancer{connections: 50 + reservedQueries, idle: 10 * time.Second}
		b.standBefore(r.consul)
		r.start(sources.Watches{Consul: sources.Consul{MaxWatches: 50, MaxWait: &metav1.Duration{Duration: b.idle}}})
		time.Sleep(5 * time.Minute)
		r.expectAllFollowed(100, "e", 2*time.Second)
		r.expectAtMost(0, int(b.full.Load()+b.cuts.Load()), "refusals and cuts")
		r.expectWarnings()
	})
}

func TestAStreamedIndexAboveTheLeadersDoesNotSpin(t *testing.T) {
	for name, spec := range map[string]sources.ServiceWatch{"an empty reply": {Filter: "matches nothing"}, "instances": {}} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.addServices(200) // So many that the audit doesn't come to web.
				r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
					streamed := request.URL.Path == healthPath+"web" && isBlocking(request)
					if streamed {
						view, query := request.Clone(request.Context()), request.URL.Query()
						if query.Get("index") != "1000" {
							query.Del("index")
						}
						view.URL.RawQuery = query.Encode()
						reply := httptest.NewRecorder()
						r.consul.ServeHTTP(reply, view)
						w.Header().Set("X-Consul-Index", "1000")
						w.Header().Set("X-Consul-Query-Backend", "streaming")
						w.Header().Set("X-Consul-KnownLeader", "false") // A stream always says so.
						_, _ = reply.Body.WriteTo(w)
					}
					return streamed
				})
				r.start(sources.Watches{Services: spec})
				began := time.Now()
				time.Sleep(10 * time.Minute)
				if queries := r.consul.count(began, hasPath(healthPath+"web"), isBlocking); queries == 0 {
					r.Error("web isn't watched")
				}
				r.expectAtMost(20, r.consul.count(began, hasPath(healthPath+"web")), "requests in 10 minutes")
				r.expectWarnings()
			})
		})
	}
}
