package watch

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// startWithWebUnwatched has so many services before web that it gets no watch, and the audit doesn't come to it.
func (r *rig) startWithWebUnwatched(services sources.ServiceWatch) {
	r.addServices(200)
	r.start(sources.Watches{Consul: sources.Consul{MaxWatches: 10}, Services: services})
	time.Sleep(10 * time.Second)
}

// answerWith gives one answer to the requests that pass every match. It refuses to let them wait, so that they are polled.
func (c *fakeConsul) answerWith(index uint64, body string, matches ...func(*http.Request) bool) {
	c.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
		if !matchesAll(r, matches) {
			return false
		}
		if w.Header().Set("X-Consul-Index", fmt.Sprint(index)); isBlocking(r) {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, body) // A recorder doesn't fail.
		return true
	})
}

func (c *fakeConsul) setChecks(index uint64, body string) {
	c.answerWith(index, body, hasPath(checksPath))
}

func TestASweepThatALaggingServerAnsweredIsRepeated(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startWithWebUnwatched(sources.ServiceWatch{})
		r.consul.answerWith(r.consul.indexes["web"], "[]", hasPath(healthPath+"web"), func(r *http.Request) bool { return !toLeader(r) })
		r.consul.set("web", "a")
		time.Sleep(time.Second)
		r.expect("web", "a b")
		r.consul.heal()
		time.Sleep(5 * time.Second)
		r.expect("web", "a")
	})
}

func TestACheckThatChangesBackBetweenTwoReadingsIsFollowed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.consul.setChecks(1, "[]")
		r.startWithWebUnwatched(sources.ServiceWatch{})
		r.consul.set("web", "a")
		time.Sleep(7 * time.Second)
		r.expect("web", "a")
		r.consul.setHealthy("web", "a", "b")
		r.consul.setChecks(r.consul.index, "[]")
		time.Sleep(8 * time.Second)
		r.expect("web", "a b")
	})
}

func TestANodeThatAFilterMatchesAgainIsFollowed(t *testing.T) {
	withRig(t, func(r *rig) {
		const filter = `"critical" not in Checks.Status`
		r.consul.matchingFilter = filter
		r.consul.setChecks(1000, `[{"Node": "e", "CheckID": "serfHealth", "Status": "critical"}]`)
		r.startWithWebUnwatched(sources.ServiceWatch{Filter: filter})
		r.expect("web", "a b")
		r.consul.setHealthy("web", "a", "b", "e")
		r.consul.setChecks(1001, "[]")
		time.Sleep(3 * time.Second)
		r.expect("web", "a b e")
	})
}
