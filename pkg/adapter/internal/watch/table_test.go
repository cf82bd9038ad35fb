package watch

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// serveRows answers a table's queries, which wait until their time is up unless the index is above theirs.
func serveRows(w http.ResponseWriter, r *http.Request, index uint64, body string) {
	after, _ := strconv.ParseUint(r.URL.Query().Get("index"), 10, 64) // With none it is 0.
	if wait, err := time.ParseDuration(r.URL.Query().Get("wait")); err == nil && index <= after {
		clock.Sleep(r.Context(), wait)
	}
	w.Header().Set("X-Consul-Index", fmt.Sprint(index))
	fmt.Fprint(w, body)
}

func TestOneWatchOfTheNodesServesAllWhoNeedThem(t *testing.T) {
	withRig(t, func(r *rig) {
		var open atomic.Int32
		r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
			switch request.URL.Path {
			case nodesPath:
				open.Add(1)
				defer open.Add(-1)
				serveRows(w, request, 1, `[{"Node": "bare", "Address": "192.0.2.1"}]`)
			case healthPath + "db":
				serveRows(w, request, 1, `[{"Node": {"Node": "c"}, "Service": {"ID": "db", "Address": "bare.node.consul"}}]`)
			default:
				return false
			}
			return true
		})
		r.start(sources.Watches{Consul: sources.Consul{MaxWatches: 1}, Nodes: &sources.NodeWatch{}})
		time.Sleep(time.Minute)
		r.expect("db", "c")
		r.expectError("")
		if !r.watcher.catalog.sweep.isNeeded() || open.Load() != 1 {
			r.Errorf("%d queries of the nodes are open, want one for the feed, the addresses and the sweep", open.Load())
		}
	})
}

func TestTheSweepsTablesAreReadAgainWhenTheIndexGoesBack(t *testing.T) {
	withRig(t, func(r *rig) {
		var index atomic.Uint64
		index.Store(1000)
		r.consul.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
			if request.URL.Path == checksPath {
				serveRows(w, request, index.Load(), "[]")
			}
			return request.URL.Path == checksPath
		})
		r.startWithWebUnwatched(sources.ServiceWatch{})
		index.Store(2)
		r.consul.edit(func() { r.consul.listIndex = 2 })
		began := time.Now()
		time.Sleep(auditPeriod + time.Second)
		fromNewIndex := func(request *http.Request) bool { return request.URL.Query().Get("index") == "2" }
		if r.consul.count(began, hasPath(checksPath), fromNewIndex) == 0 {
			r.Error("the query of the failing checks still waits for the old index")
		}
	})
}
