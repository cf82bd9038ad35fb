package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

var istiods atomic.Int32

// isOverMCP holds for the tests that TestOverMCP runs again. Their fixtures get that output, and an istiod of their own.
func isOverMCP(t *testing.T) bool { return strings.HasPrefix(t.Name(), "TestOverMCP/") }

// configSources are those that the sink's status gives.
func (f *fixture) configSources() (sources string) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) (err error) {
		sources, err = f.stack.ConfigSources(ctx, f.Sink())
		return err
	})
	return sources
}

// launchIstiod starts one that reads only this test's namespaces from the API server, and doesn't wait for it.
func (f *fixture) launchIstiod(configSources string) *istiod.Istiod {
	f.t.Helper()
	launched, err := f.stack.LaunchIstiod(f.ctx(), istiod.Options{
		Name:       fmt.Sprint("istiod-", istiods.Add(1)),
		MeshConfig: fmt.Sprintf("discoverySelectors: [{matchLabels: {kubernetes.io/metadata.name: %[1]s}}, {matchLabels: {%[2]s: %[1]s}}]\n%[3]s", f.Namespace, teamLabel, configSources),
	})
	f.must(err)
	f.t.Cleanup(launched.Stop)
	return launched
}

// behind returns the fixture as a new sidecar sees it, once an istiod is ready.
func (f *fixture) behind(d *istiod.Istiod) *fixture {
	f.t.Helper()
	f.must(d.WaitReady(f.ctx()))
	next := *f
	next.istiod = d
	next.connectSidecar()
	return &next
}

// followSink puts the fixture behind a new istiod that has the sink among its configSources.
func (f *fixture) followSink() {
	f.t.Helper()
	f.waitReady(f.Sink())
	*f = *f.behind(f.launchIstiod(f.configSources()))
	f.served = f.recordServed()
}

func (f *fixture) entriesInIstiod() istiod.Entries {
	f.t.Helper()
	entries, err := f.istiod.Entries(f.ctx(), f.Namespace)
	f.must(err)
	return entries
}

// countServed counts an inline endpoint as a WorkloadEntry.
func (f *fixture) countServed(kind string) int {
	f.t.Helper()
	entries := f.entriesInIstiod()
	if kind == "serviceentry" {
		return len(entries.ServiceEntries)
	}
	return len(entries.WorkloadEntries) + len(sink.InlineEntries(entries.ServiceEntries, entries.WorkloadEntries))
}

// servedLog stands in for the audit log, where entries reach istiod by MCP.
type servedLog struct {
	mu      sync.Mutex
	changes []servedChange
	// polledAt is when the last finished poll began.
	polledAt time.Time
}

type servedChange struct {
	kube.Write
	at time.Time
}

// recordServed polls istiod until the test ends. A change gets the earliest time that it can have had.
func (f *fixture) recordServed() *servedLog {
	log, d, namespace := &servedLog{}, f.istiod, f.Namespace
	var known sets.Set[kube.Write]
	var polling sync.WaitGroup
	f.t.Cleanup(polling.Wait)
	polling.Go(func() {
		wait.UntilWithContext(f.t.Context(), func(ctx context.Context) {
			began := time.Now()
			entries, err := d.Entries(ctx, namespace)
			if err != nil {
				if ctx.Err() == nil {
					f.t.Errorf("reading istiod's entries: %v", err)
				}
				return
			}
			current := sets.New[kube.Write]()
			for _, host := range entries.ServiceEntries {
				current.Insert(kube.Write{Resource: "serviceentries", Name: host.Name, Verb: "serve " + host.ResourceVersion})
			}
			for _, entry := range entries.WorkloadEntries {
				current.Insert(kube.Write{Resource: "workloadentries", Name: entry.Name, Verb: "serve " + entry.ResourceVersion})
			}
			log.mu.Lock()
			defer log.mu.Unlock()
			for change := range current.SymmetricDifference(known) {
				log.changes = append(log.changes, servedChange{change, log.polledAt})
			}
			known, log.polledAt = current, began
		}, 100*time.Millisecond)
	})
	return log
}

// servedSince waits for one more poll, so that it has all until now.
func (f *fixture) servedSince(began time.Time) (changes []kube.Write) {
	f.t.Helper()
	l, now := f.served, time.Now()
	f.eventually(func(context.Context) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.polledAt.Before(now) {
			return errors.New("istiod has not been polled since")
		}
		return nil
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, change := range l.changes {
		if change.at.After(began) {
			changes = append(changes, change.Write)
		}
	}
	return changes
}
