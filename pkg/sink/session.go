package sink

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

const checkpointAnnotation = "consul.knative.dev/checkpoint"

// session is the work of the leader, from restoring the entries to giving the Lease up.
type session struct {
	*process
	receiver *receiver.Receiver
	// lastMCP is from the last leader's report.
	lastMCP *lease.MCPReport
	// configured is closed when a valid IstioSink has first been read.
	configured chan struct{}
	latest     atomic.Pointer[status]

	// mu is the lock of the data path. It is taken before the output's own.
	mu sync.Mutex
	// pipeline and output are nil until the entries are restored.
	pipeline *pipeline.Pipeline
	output   output.Output
	// changeover is that output where the pod serves MCP.
	changeover *changeover.Output
	checkpoint catalog.Checkpoint
	// sink is the IstioSink as last seen, and config that of the last valid one.
	sink   *sinks.IstioSink
	config *pipeline.Config
	// deleted stops all writes, which would only fight the garbage collector.
	deleted, stopping bool
	failures          map[step]lease.Condition
	log               statusLog
}

func newSession(ctx context.Context, p *process, annotations map[string]string) *session {
	s := &session{process: p, configured: make(chan struct{}), failures: map[step]lease.Condition{}}
	s.log.logger = logging.FromContext(ctx)
	if text := annotations[checkpointAnnotation]; text != "" {
		if err := json.Unmarshal([]byte(text), &s.checkpoint); err != nil {
			logging.FromContext(ctx).Warnw("The checkpoint can't be read, so a late duplicate can stand until the next resync", zap.Error(err))
			s.checkpoint = catalog.Checkpoint{}
		}
	}
	if last, _ := lease.ReadReport(annotations); last.MCP != nil && p.replica != nil {
		s.lastMCP = &lease.MCPReport{Objects: last.MCP.Objects}
	}
	s.receiver = receiver.New(p.gate, p.keyFolders, s)
	return s
}

// Run implements lease.Session.
func (s *session) Run(ctx context.Context) {
	logging.FromContext(ctx).Info("This pod holds the Lease")
	defer s.collectMetrics()()

	// The output and the watches outlast ctx, so that what was acknowledged can still be written.
	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() { s.client.WatchSink(draining, s.self.Name, s.specHandler(ctx)) })
	if !s.restore(ctx) {
		return
	}
	work.Go(func() { s.output.Run(draining) })
	if s.changeover != nil {
		work.Go(func() { await(draining, completePoll, s.markIfComplete) })
		defer context.AfterFunc(ctx, s.changeover.Served.Hurry)()
	}
	s.leader.Store(s)
	wait.Until(s.tick, time.Second, ctx.Done())
	s.leader.Store(nil)
	s.drain(draining)
}

// restore makes the pipeline and its output from the entries in the cluster. It is false if the context ends first.
func (s *session) restore(ctx context.Context) bool {
	select {
	case <-s.configured:
	case <-ctx.Done():
		return false
	}
	return await(ctx, time.Second, func() bool {
		err := s.restoreOnce(ctx)
		if err == nil || ctx.Err() == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.setFailure(ctx, restoring, err)
		}
		return err == nil
	})
}

func (s *session) restoreOnce(ctx context.Context) error {
	inCluster, err := s.entries.Snapshot(ctx)
	if err != nil {
		return err
	}
	served, stored, err := s.restoreServed(ctx, inCluster.Stored(s.self.Name))
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	writer := kubernetes.NewWriter(s.client, s.self.Name, inCluster, s.setForeign)
	if s.output = writer; served != nil {
		s.changeover = changeover.New(time.Now(), served, writer, s.sink.Spec.Output)
		s.output = s.changeover
	}
	s.output.SetPaused(s.deleted)
	s.pipeline = pipeline.New(time.Now(), s.configInForce(), s.checkpoint, stored, s.output)
	logging.FromContext(ctx).Infow("Restored the entries", "objects", len(stored.ServiceEntries)+len(stored.WorkloadEntries))
	return nil
}

// drain refuses further events, and gives the output until a standby may begin.
func (s *session) drain(ctx context.Context) {
	s.mu.Lock()
	s.stopping = true
	deleted := s.deleted
	s.mu.Unlock()
	pending := 0
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, lease.WindDown, true, func(context.Context) (bool, error) {
		pending = s.output.Status().Pending
		return s.output.Settled() || deleted, nil
	})
	if err != nil {
		logging.FromContext(ctx).Warnw("Stopping with writes left, which the next leader makes at the next resync", "writes", pending)
	}
}

func (s *session) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.pipeline.Tick(now); s.advanceChangeover(now) {
		s.pipeline.Configure(now, s.configInForce())
	}
}

func (s *session) setForeign(entries []output.Foreign) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pipeline.SetForeign(entries)
}

// Lists implements receiver.Handler.
func (s *session) Lists(source string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pipeline.Lists(source)
}

// Apply implements receiver.Handler.
func (s *session) Apply(source string, update events.Update, cause output.Cause) receiver.Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stopping:
		return receiver.Stopping
	case !s.pipeline.Lists(source):
		return receiver.OtherSource
	case s.pipeline.Apply(time.Now(), source, update, cause):
		return receiver.Applied
	}
	return receiver.Stale
}
