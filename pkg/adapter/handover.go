package adapter

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// failingFor is how long a standby may fail to read Consul before it takes over all the same. Only the leader's failures reach the status.
const failingFor = 3 * time.Second

// candidate is a pod in the election. Each of its sessions has an adapter of its own.
type candidate struct {
	configured *Adapter
	revision   string
	// release is the value of the source's release annotation.
	release string
	standby atomic.Pointer[standby]
}

// standby is an adapter that watches Consul and sends nothing yet, so that a handover needn't wait for the first reads.
type standby struct {
	adapter  *Adapter
	watching context.Context
	stop     func()
}

// prepare reads Consul while the last leader is still at work.
func (c *candidate) prepare(ctx context.Context, annotations map[string]string, ready func()) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a := newAdapter(c.configured.config, c.configured.consul, 0, recall(ctx, annotations, c.release))
	c.standby.Store(&standby{adapter: a, watching: ctx, stop: stop})
	defer c.standby.Store(nil)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.watcher.Run(ctx) })
	lastWell := time.Now()
	if poll(ctx, func() bool {
		report := a.report()
		if report.Failure.Reason == "" {
			lastWell = time.Now()
		}
		return !report.Starting || time.Since(lastWell) > failingFor
	}) {
		ready()
	}
}

// poll waits for a condition. It is false if the context ends first.
func poll(ctx context.Context, holds func() bool) bool {
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) { return holds(), nil }) == nil
}

// begin makes a session whose sequences are above those of the last leader.
func (c *candidate) begin(ctx context.Context, annotations map[string]string) *session {
	text, stored := annotations[floorAnnotation]
	floor, err := events.ParseSequence(text)
	if stored && err != nil {
		logging.FromContext(ctx).Warnw("The sequence floor can't be read, so the clock alone sets the sequence", zap.Error(err))
	}
	s := c.standby.Load()
	if s == nil || s.watching.Err() != nil {
		return c.newSession(ctx, newAdapter(c.configured.config, c.configured.consul, floor, recall(ctx, annotations, c.release)), nil)
	}
	s.adapter.mu.Lock()
	defer s.adapter.mu.Unlock()
	s.adapter.outbox.RaiseFloor(floor)
	return c.newSession(ctx, s.adapter, s)
}

func (c *candidate) newSession(ctx context.Context, a *Adapter, prepared *standby) *session {
	return &session{adapter: a, revision: c.revision, standby: prepared, memory: memoryKeeper{watcher: a.watcher, release: c.release, logger: logging.FromContext(ctx)}}
}

// takeOver is Run for an adapter that is watching already. The sending and the watching end together.
func (s *standby) takeOver(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.stop()
	defer context.AfterFunc(s.watching, cancel)()
	a, began := s.adapter, time.Now()
	a.mu.Lock()
	a.outbox.TakeOver(began)
	a.mu.Unlock()
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.logStatus(ctx) })
	work.Go(func() {
		if poll(ctx, func() bool { return a.watcher.ListedSince(began) }) {
			a.mu.Lock()
			defer a.unlockAndWake()
			a.outbox.CatchUp(time.Now())
		}
	})
	a.deliver(ctx)
}
