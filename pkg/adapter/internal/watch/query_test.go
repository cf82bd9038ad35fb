package watch

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

const executePath = "/v1/query/"

func (r *rig) listedSince(moment time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listedAsOf.After(moment)
}

// fakeQueries adds the prepared queries q0 and so on to a fake Consul. Each gives one instance.
type fakeQueries struct {
	count, node atomic.Int32
	// behind makes every server but the leader give none.
	behind atomic.Bool
}

func (r *rig) addQueries(count int32) *fakeQueries {
	q := &fakeQueries{}
	q.count.Store(count)
	r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
		var items []string
		switch path := request.URL.Path; {
		case path == "/v1/query":
			for n := range q.count.Load() {
				items = append(items, fmt.Sprintf(`{"ID": "id%d", "Name": "q%d", "Service": {"Service": "web"}}`, n, n))
			}
			fmt.Fprintf(w, "[%s]", strings.Join(items, ","))
		case !strings.HasPrefix(path, executePath):
			return false
		case q.behind.Load() && !toLeader(request):
			fmt.Fprint(w, `{"Datacenter": "dc1", "Nodes": []}`)
		default:
			fmt.Fprintf(w, `{"Datacenter": "dc1", "Nodes": [{"Node": {"Node": "n%d"}, "Service": {"ID": "web", "Service": "web"}}]}`, q.node.Load())
		}
		return true
	})
	return q
}

func TestPreparedQueriesShowWithin15Seconds(t *testing.T) {
	withRig(t, func(r *rig) {
		const count = 400
		queries := r.addQueries(count)
		r.start(sources.Watches{Queries: &sources.QueryWatch{}})
		time.Sleep(20 * time.Second)

		changed := time.Now()
		queries.node.Store(1)
		queries.count.Add(1)
		time.Sleep(15 * time.Second)
		for n := 0; n <= count && !r.Failed(); n++ {
			r.expect(fmt.Sprintf("q%d.query", n), "n1")
		}
		r.expectAtMost(15*50+1, r.consul.count(changed, hasPath(executePath)), "executions")
		r.expectAtMost(0, r.consul.count(changed, hasPath(executePath), toLeader), "executions by the leader")
		r.expectError("")

		queries.count.Store(1000)
		time.Sleep(time.Minute)
		r.expectError(consul.ReasonReadsBehind)
	})
}

func TestAPreparedQueryOutlastsALaggingServerAndErrors(t *testing.T) {
	withRig(t, func(r *rig) {
		queries := r.addQueries(1)
		r.start(sources.Watches{Queries: &sources.QueryWatch{}})
		queries.behind.Store(true)
		time.Sleep(15 * time.Second)
		r.expectError("")

		r.consul.fail(http.StatusInternalServerError, "broken", hasPath("/v1/query"))
		time.Sleep(15 * time.Second)
		r.expectError(consul.ReasonConsulError)
		r.expect("q0.query", "n0")
		r.expectRemoved()
		if r.vouchesFor("q0.query") || !r.vouchesFor("web") {
			r.Error("want repeats of web, and none of the query")
		}
	})
}

func TestTheSelectionsHashFollowsQueries(t *testing.T) {
	none, all := SelectionHash(sources.Watches{}), SelectionHash(sources.Watches{Queries: &sources.QueryWatch{}})
	some := SelectionHash(sources.Watches{Queries: &sources.QueryWatch{Names: []common.Glob{"a*"}}})
	if none != "585f4e4e64d4e843" || all == none || some == none || some == all {
		t.Errorf("got %s, %s and %s, want the released hash and two others", none, all, some)
	}
}

func TestNodesAreWatchedOnlyWhileAnAddressNamesOne(t *testing.T) {
	withRig(t, func(r *rig) {
		var names, nodesFail atomic.Bool
		r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
			w.Header().Set("X-Consul-Index", "1000")
			switch path := request.URL.Path; {
			case path == nodesPath && nodesFail.Load():
				http.Error(w, "broken", http.StatusInternalServerError)
			case path == nodesPath:
				fmt.Fprint(w, `[{"Node": "bare", "Address": "192.0.2.1"}]`)
			case path == healthPath+"db" && names.Load():
				fmt.Fprint(w, `[{"Node": {"Node": "c"}, "Service": {"ID": "db", "Address": "bare.node.consul"}}]`)
			default:
				return false
			}
			return true
		})
		names.Store(true)
		nodesFail.Store(true)
		r.start(sources.Watches{})
		r.expect("db", "") // Without the node, it would take away an address that an earlier adapter has sent.
		r.expect("web", "a b")
		r.expectError(consul.ReasonConsulError)

		nodesFail.Store(false)
		time.Sleep(10 * time.Second)
		r.expect("db", "c")
		r.expectError("")

		names.Store(false)
		time.Sleep(3 * time.Minute)
		since := time.Now()
		time.Sleep(time.Minute)
		r.expectAtMost(0, r.consul.count(since, hasPath(nodesPath)), "reads of the nodes")
	})
}

func TestTheNamesAreAsOldAsTheOlderList(t *testing.T) {
	for _, path := range []string{"/v1/catalog/services", "/v1/query"} {
		withRig(t, func(r *rig) {
			r.addQueries(1)
			r.start(sources.Watches{Queries: &sources.QueryWatch{}})
			moment := time.Now()
			if time.Sleep(6 * time.Second); !r.listedSince(moment) {
				r.Error("both lists are read every 5 s, and it says that they aren't")
			}
			moment = time.Now()
			answer := r.consul.intercept
			r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
				if request.URL.Path != path {
					return answer(w, request)
				}
				w.WriteHeader(http.StatusTooManyRequests)
				return true
			})
			if time.Sleep(time.Minute); r.listedSince(moment) {
				r.Errorf("%s is refused, and it says that all is listed", path)
			}
		})
	}
}
