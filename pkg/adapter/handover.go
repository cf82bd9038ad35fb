package adapter

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// candidate is a pod in the election. Each of its sessions has an adapter of its own.
type candidate struct {
	configured *Adapter
	revision   string
	standby    atomic.Pointer[standby]
}

// standby is an adapter that watches Consul and sends nothing yet, so that a handover needn't wait for the first reads.
type standby struct {
	adapter  *Adapter
	watching context.Context
	stop     func()
}

// prepare reads Consul while the last leader is still at work.
func (c *candidate) prepare(ctx context.Context, ready func()) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a := newAdapter(c.configured.config, c.configured.consul, 0)
	c.standby.Store(&standby{adapter: a, watching: ctx, stop: stop})
	defer c.standby.Store(nil)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.watcher.Run(ctx) })
	for tick := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-tick {
		// With a failure it takes over all the same, since only the leader's failures reach the status.
		if report := a.report(); !report.Starting || report.Failure.Reason != "" {
			ready()
			return
		}
	}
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
		return &session{adapter: newAdapter(c.configured.config, c.configured.consul, floor), revision: c.revision}
	}
	s.adapter.mu.Lock()
	defer s.adapter.mu.Unlock()
	s.adapter.outbox.RaiseFloor(floor)
	return &session{adapter: s.adapter, revision: c.revision, standby: s}
}

// takeOver is Run for an adapter that is watching already. The sending and the watching end together.
func (s *standby) takeOver(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.stop()
	defer context.AfterFunc(s.watching, cancel)()
	a := s.adapter
	a.mu.Lock()
	a.outbox.TakeOver(time.Now())
	a.mu.Unlock()
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.logStatus(ctx) })
	a.deliver(ctx)
}
