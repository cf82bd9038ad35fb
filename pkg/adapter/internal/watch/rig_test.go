package watch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// rig is a watcher of a fake Consul, on a fake clock. It is the watcher's Handler.
type rig struct {
	*testing.T
	consul    *fakeConsul
	watcher   *Watcher
	logs      *observer.ObservedLogs
	tokenFile string
	stop      func()
	// statusChanged is raised by the watcher.
	statusChanged broadcast.Signal

	mu sync.Mutex
	// nodes holds the nodes of each service's instances, as last observed.
	nodes      map[string]string
	unreadable sets.Set[string]
	suspended  bool
	// listedAsOf is the time that the last names were of.
	listedAsOf time.Time
	// removed holds each node that some observation took from a service.
	removed []string
}

// withRig gives the test a Consul in which web is on the nodes a and b, and db on c.
func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, consul: newFakeConsul(), nodes: map[string]string{}, unreadable: sets.New[string]()}
		r.tokenFile = filepath.Join(t.TempDir(), "token")
		r.consul.set("web", "a", "b")
		r.consul.set("db", "c")
		test(r)
	})
}

func (r *rig) config(watches sources.Watches) consul.Config {
	watches.Consul.Address, watches.Consul.Token = cmp.Or(watches.Consul.Address, "consul.test"), &sources.SecretKey{}
	r.setToken("secret")
	config, err := consul.NewConfig(watches.Consul, func(_, _ string) consul.Credential { return consul.Credential{File: r.tokenFile} },
		consul.Credential{Value: []byte(strings.Repeat("a-service-account.", 50))}) // As long as a real one.
	if err != nil {
		r.Fatal(err)
	}
	config.Transport = r.consul
	return config
}

func (r *rig) setToken(token string) {
	if err := os.WriteFile(r.tokenFile, []byte(token), 0o600); err != nil {
		r.Fatal(err)
	}
}

// addServices registers app0 and so on, each on the node d.
func (r *rig) addServices(count int) {
	for n := range count {
		r.consul.set(fmt.Sprint("app", n), "d")
	}
}

// expectAllFollowed moves each of those to a node, and expects to hear of it within a time.
func (r *rig) expectAllFollowed(count int, node string, within time.Duration) {
	r.Helper()
	for n := range count {
		r.consul.set(fmt.Sprint("app", n), "d", node)
	}
	time.Sleep(within)
	for n := 0; n < count && !r.Failed(); n++ {
		r.expect(fmt.Sprint("app", n), "d "+node)
	}
}

func (r *rig) expectAtMost(limit, got int, what string) {
	r.Helper()
	if r.Logf("%s: %d", what, got); got > limit {
		r.Errorf("%s: want at most %d", what, limit)
	}
}

func (r *rig) expectWarnings(want ...string) {
	r.Helper()
	var reasons []string
	warnings := r.watcher.Status().Warnings
	for _, warning := range warnings {
		reasons = append(reasons, consul.ReasonOf(warning))
	}
	if !slices.Equal(reasons, want) {
		r.Errorf("the status has the warnings %q, want the reasons %q", warnings, want)
	}
}

// start returns once the watcher has had time to read everything. It has the memory of the one before.
func (r *rig) start(watches sources.Watches) {
	watches = watches.WithDefaults()
	var inherited Memory
	if r.watcher != nil {
		inherited = r.watcher.Memory()
	}
	r.watcher = New(Config{Consul: r.config(watches), Watches: watches, Last: inherited, Handler: r, StatusChanged: r.statusChanged.Notify})
	core, logs := observer.New(zap.InfoLevel)
	r.logs = logs
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(logging.WithLogger(r.Context(), zap.New(core).Sugar()))
	running.Go(func() { r.watcher.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	r.Cleanup(r.stop)
	time.Sleep(time.Second)
}

// expect compares the nodes of a service's instances.
func (r *rig) expect(service, nodes string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := r.nodes[service]; got != nodes {
		r.Errorf("%s is on %q, want %q", service, got, nodes)
	}
}

func (r *rig) expectRemoved(want ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.removed, want) {
		r.Errorf("instances on %q were removed, want %q", r.removed, want)
	}
}

// expectError compares the reason in the status, which is empty where all is well.
func (r *rig) expectError(reason string) {
	r.Helper()
	err := r.watcher.Status().Err
	if (err == nil) != (reason == "") || err != nil && consul.ReasonOf(err) != reason {
		r.Errorf("the status has the error %v, want the reason %q", err, reason)
	}
}

// vouchesFor reports whether an outbox would resync the service as current.
func (r *rig) vouchesFor(service string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.suspended && !r.unreadable.Has(service)
}

func (r *rig) SetOrigin(events.Origin)      {}
func (r *rig) Notify([]outbox.Notification) {}

func (r *rig) List(_ sets.Set[string], asOf time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.suspended = false
	r.listedAsOf = asOf
}

func (r *rig) Suspend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.suspended = true
}

func (r *rig) MarkUnreadable(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unreadable.Insert(name)
}

func (r *rig) Observe(name string, state outbox.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	nodes := nodesOf(state.Instances)
	r.removed = append(r.removed, slices.DeleteFunc(strings.Fields(r.nodes[name]), nodes.Has)...)
	r.nodes[name] = strings.Join(sets.List(nodes), " ")
	r.unreadable.Delete(name)
}
