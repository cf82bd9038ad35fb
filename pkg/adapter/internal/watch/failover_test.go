package watch

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

var twoAddresses = sources.Watches{Consul: sources.Consul{Address: "first.test", Addresses: []string{"second.test"}}}

func atFirst(r *http.Request) bool { return r.URL.Host == "first.test" }

func (r *rig) expectAddress(want string) {
	r.Helper()
	if got := r.watcher.Status().Address; got != "https://"+want {
		r.Errorf("the address is %s, want %s", got, want)
	}
}

func TestFailoverAndBack(t *testing.T) {
	for name, fault := range map[string]func(*fakeConsul){
		"no leader": func(c *fakeConsul) {
			c.fail(http.StatusInternalServerError, "No cluster leader", atFirst, toLeader, hasPath(listPath))
		},
		"no backend": func(c *fakeConsul) { c.fail(http.StatusServiceUnavailable, "", atFirst) },
		"no answer": func(c *fakeConsul) {
			c.interceptWith(func(_ http.ResponseWriter, r *http.Request) bool {
				if atFirst(r) {
					<-r.Context().Done()
				}
				return atFirst(r)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.start(twoAddresses)
				r.expectAddress("first.test")
				fault(r.consul)
				time.Sleep(25 * time.Second)
				r.consul.set("web", "a", "b", "e")
				time.Sleep(time.Second)
				r.expect("web", "a b e")
				r.expectAddress("second.test")
				r.expectError("")
				time.Sleep(2 * time.Minute)
				r.expectWarnings(consul.ReasonFailedOver)

				r.consul.heal()
				time.Sleep(time.Minute)
				r.expectAddress("first.test")
				r.expectWarnings()
				r.expectRemoved()
			})
		})
	}
}

func TestOneFailingServiceIsNoReasonToFailOver(t *testing.T) {
	withRig(t, func(r *rig) {
		r.consul.fail(http.StatusInternalServerError, "broken", hasPath(healthPath+"web"))
		r.start(twoAddresses)
		time.Sleep(time.Minute)
		r.expectError(consul.ReasonConsulError)
		r.expectAtMost(0, r.consul.count(time.Time{}, func(request *http.Request) bool { return !atFirst(request) }), "requests to the second address")
	})
}

func TestNoFailoverToAnotherCluster(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(twoAddresses)
		other := newFakeConsul()
		r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
			if atFirst(request) {
				w.WriteHeader(http.StatusBadGateway)
				_, _ = io.WriteString(w, "down")
			} else {
				other.ServeHTTP(w, request)
			}
			return true
		})
		time.Sleep(time.Minute)
		if r.consul.count(time.Time{}, func(request *http.Request) bool { return !atFirst(request) }) == 0 {
			r.Error("the second address wasn't tried")
		}
		r.expectAddress("first.test")
		r.expectError(consul.ReasonConsulError)
		r.expectRemoved()
	})
}
