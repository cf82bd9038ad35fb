package adapter

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// failingFor is how long a standby may fail to read Consul before it takes over all the same. Only the leader's failures reach the status.
	failingFor = 3 * time.Second
	// readyPause is how long a standby waits after a change before it looks whether it is ready.
	readyPause = 50 * time.Millisecond
)

// candidate is a pod in the election.
//
// It waits, prepares or leads. While it prepares, a standby adapter watches Consul and sends nothing, so that a handover
// needn't wait for the first reads. A session takes the standby over if there is one, and otherwise has a new adapter.
// No adapter serves two sessions.
type candidate struct {
	config   Config
	consul   consul.Config
	revision string
	// release is the value of the source's release annotation.
	release string
	standby atomic.Pointer[standby]
}

// standby is an adapter whose watcher runs until watching ends.
type standby struct {
	adapter  *Adapter
	watching context.Context
	stop     func()
}

// prepare reads Consul while the last leader is still at work.
func (c *candidate) prepare(ctx context.Context, annotations map[string]string, ready func()) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a := c.newAdapter(ctx, annotations)
	c.standby.Store(&standby{adapter: a, watching: ctx, stop: stop})
	defer c.standby.Store(nil)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.watcher.Run(ctx) })
	if awaitReady(ctx, a) {
		ready()
	}
}

// begin makes a session whose sequences are above those of the last leader.
func (c *candidate) begin(ctx context.Context, annotations map[string]string) *session {
	logger := logging.FromContext(ctx)
	s := &session{revision: c.revision}
	if prepared := c.standby.Load(); prepared != nil && prepared.watching.Err() == nil {
		s.adapter = prepared.adapter
		s.standby = prepared
	} else {
		s.adapter = c.newAdapter(ctx, annotations)
	}
	s.memory = memoryKeeper{watcher: s.adapter.watcher, release: c.release, logger: logger}
	if text, stored := annotations[floorAnnotation]; stored {
		floor, err := events.ParseSequence(text)
		if err != nil {
			logger.Warnw("The sequence floor can't be read, so the clock alone sets the sequence", zap.Error(err))
		}
		s.adapter.sender.raiseFloor(floor)
	}
	return s
}

func (c *candidate) newAdapter(ctx context.Context, annotations map[string]string) *Adapter {
	return newAdapter(c.config, c.consul, recall(ctx, annotations, c.release))
}

// awaitReady waits until a standby has read everything once, or has been failing for a while. It is false if the context ends first.
func awaitReady(ctx context.Context, a *Adapter) bool {
	var giveUpAt time.Time
	for {
		changed := a.changed.Next()
		report := a.report()
		switch {
		case !report.Starting:
			return true
		case report.Failure.Reason == "":
			giveUpAt = time.Time{}
		case giveUpAt.IsZero():
			giveUpAt = time.Now().Add(failingFor)
		case !time.Now().Before(giveUpAt):
			return true
		}
		if !clock.Await(ctx, changed, giveUpAt) || !clock.Sleep(ctx, readyPause) {
			return false
		}
	}
}
