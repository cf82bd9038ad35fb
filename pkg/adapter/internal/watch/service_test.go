package watch

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestAChangeNeedsNoReadFromTheLeader(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		began := time.Now()
		r.consul.set("web", "a", "b", "d")
		time.Sleep(10 * time.Millisecond)
		r.expect("web", "a b d")
		if reads := r.consul.count(began, hasPath("/v1/health/service/web"), toLeader); reads != 0 {
			r.Errorf("the leader was asked %d times", reads)
		}
	})
}

func TestWhenAnEmptyAnswerIsTrusted(t *testing.T) {
	for name, test := range map[string]struct {
		change        func(*fakeConsul)
		nodes, reason string
	}{
		"the service has left": {func(c *fakeConsul) { c.set("db") }, "", ""},
		"it is still listed":   {func(c *fakeConsul) { c.edit(func() { c.denied.Insert("c") }); c.set("db", "c") }, "c", consul.ReasonInstancesHidden},
		"it is hidden":         {func(c *fakeConsul) { c.edit(func() { c.denied.Insert("db") }) }, "c", consul.ReasonPermissionLost},
		"all is hidden":        {func(c *fakeConsul) { c.edit(func() { c.denied.Insert("db", "web", "consul") }) }, "c", consul.ReasonCatalogEmpty},
		"only a follower says so": {func(c *fakeConsul) {
			c.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path != healthPath+"db" || toLeader(r) {
					return false
				}
				w.Header().Set("X-Consul-Index", "100")
				_, _ = io.WriteString(w, "[]")
				return true
			})
			c.set("db", "c")
		}, "c", ""},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.start(sources.Watches{})
				test.change(r.consul)
				time.Sleep(10 * time.Second)
				r.expect("db", test.nodes)
				r.expectError(test.reason)
				if vouches := r.vouchesFor("db"); vouches != (test.reason == "") {
					r.Errorf("db is resent as current: %t", vouches)
				}
			})
		})
	}
}

func TestAChangeThatWakesNoQueryIsReadInTime(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(200) // So many that the audit doesn't come to web.
		r.start(sources.Watches{})
		r.consul.edit(func() { r.consul.nodes["web"] = []string{"a"} })
		time.Sleep(151 * time.Second)
		r.expect("web", "a")
	})
}

func TestAnIndexThatGoesBackIsFollowed(t *testing.T) {
	withRig(t, func(r *rig) {
		for range 10 {
			r.consul.set("web", "a", "b")
		}
		r.start(sources.Watches{})
		r.consul.edit(func() { r.consul.index = 3 })
		r.consul.set("web", "d")
		time.Sleep(auditPeriod + time.Second)
		r.expect("web", "d")
		r.consul.set("web", "e")
		time.Sleep(10 * time.Millisecond)
		r.expect("web", "e")
	})
}

func TestAFailingServiceBacksOffAndCostsOnlyItself(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		web := hasPath("/v1/health/service/web")
		r.consul.fail(http.StatusInternalServerError, "broken", web)
		r.consul.set("web", "a", "b", "d")
		time.Sleep(time.Minute)
		began := time.Now()
		r.consul.set("db", "e")
		time.Sleep(time.Minute)
		if tries := r.consul.count(began, web); tries < 4 || tries > 14 {
			r.Errorf("web was tried %d times in a minute, want 4 to 14", tries)
		}
		r.expect("db", "e")
		r.expectError(consul.ReasonConsulError)
		if logged := r.logs.FilterLevelExact(zap.WarnLevel).FilterMessageSnippet("request to Consul failed").FilterField(zap.Bool("blocking", false)).Len(); logged != 1 || r.vouchesFor("web") {
			r.Errorf("the error was logged %d times, and web is resent as current: %t", logged, r.vouchesFor("web"))
		}

		r.consul.heal()
		time.Sleep(16 * time.Second)
		r.expect("web", "a b d")
		r.expectError("")
		r.expectRemoved("c")
	})
}

func TestARestlessServiceIsReadAtABoundedRate(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		began := time.Now()
		for n := range 1000 {
			r.consul.set("web", "a", fmt.Sprint("n", n))
			time.Sleep(5 * time.Millisecond)
		}
		if reads := r.consul.count(began, hasPath("/v1/health/service/web")); reads > 6*maxReadsPerSecond+2 {
			r.Errorf("%d reads in 5 s", reads)
		}
		time.Sleep(time.Second)
		r.expect("web", "a n999")
	})
}

func TestOneReadingTellsHiddenFromGone(t *testing.T) {
	withRig(t, func(r *rig) {
		r.consul.set("job", "d")
		r.consul.denied.Insert("c")
		r.consul.intercept = func(_ http.ResponseWriter, request *http.Request) bool {
			if hasPath("/v1/health/service/job")(request) {
				r.consul.set("job")
			}
			return false
		}
		watches := sources.Watches{}.WithDefaults()
		_, services, err := Read(r.Context(), r.config(watches), watches, "", func(int, int) {})
		if err != nil || len(services["web"].Instances) != 2 || !errors.Is(services["db"].Err, errHidden) || services["job"].Err != nil {
			r.Errorf("got %+v and %v; want two of web, db hidden, and job gone with no error", services, err)
		}
	})
}

// The watcher of a service that has left reads the list, and so may be the first to see a new one.
func TestAServiceOutlivesTheWatcherThatFoundIt(t *testing.T) {
	withRig(t, func(r *rig) {
		r.consul.delay(time.Hour, func(request *http.Request) bool { return request.URL.Path == listPath && isBlocking(request) })
		r.start(sources.Watches{})
		r.consul.set("job", "d")
		r.consul.set("db")
		time.Sleep(time.Second)
		r.expect("db", "")
		r.consul.set("job", "d", "e")
		time.Sleep(time.Second)
		r.expect("job", "d e")
	})
}
