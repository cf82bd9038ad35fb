package sink

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/history"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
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
	// clusterSeen is closed when there is a first view of the cluster.
	clusterSeen chan struct{}
	latest      atomic.Pointer[status]
	history     *history.Recorder
	// waiting is the value of waitingAnnotation that the last leader left. hasWaiting means that the Lease has that key,
	// and isWaitingCut that its value lacks some services.
	waiting                  string
	hasWaiting, isWaitingCut bool
	// checkLease fails once the Lease may have expired. It is set before the session takes events.
	checkLease func() error
	// work is what Run waits for.
	work sync.WaitGroup

	// mu is the lock of the data path. It is taken before the output's own.
	mu sync.Mutex
	// pipeline, output and writer are nil until the entries are restored.
	pipeline *pipeline.Pipeline
	output   output.Output
	writer   *kubernetes.Writer
	// changeover is that output where the pod serves MCP.
	changeover *changeover.Output
	checkpoint catalog.Checkpoint
	// teams are the namespaces in which the sink has rights for the sake of claims.
	teams map[string]*team
	// sink is the IstioSink as last seen, but with the last valid spec. config is made of that, and validSpec is it packed.
	validSpec string
	sink      *sinks.IstioSink
	config    *pipeline.Config
	cluster   *clusterview.View
	// deleted stops all writes, which would only fight the garbage collector.
	deleted, paused, stopping bool
	failures                  map[step]lease.Condition
	log                       statusLog
}

func newSession(ctx context.Context, p *process, annotations map[string]string) *session {
	s := &session{process: p, configured: make(chan struct{}), clusterSeen: make(chan struct{}), failures: map[step]lease.Condition{}, history: history.NewRecorder(), teams: map[string]*team{}}
	s.waiting, s.hasWaiting = annotations[waitingAnnotation]
	s.validSpec = annotations[validspec.Annotation]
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
	s.checkLease = func() error { return lease.Check(ctx) }

	// The output and the watches outlast ctx, so that what was acknowledged can still be written.
	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer s.work.Wait()
	defer stop()
	s.work.Go(func() { s.client.WatchSink(draining, s.self.Name, s.specHandler(draining)) })
	s.work.Go(func() { s.client.WatchConfigMap(draining, ClusterConfigMap(s.self.Name), s.clusterHandler(draining)) })
	if !s.restore(ctx) {
		return
	}
	s.work.Go(func() { s.output.Run(draining) })
	s.work.Go(func() { s.recordHistory(draining) })
	s.work.Go(func() { s.reportToClaims(ctx) })
	if s.changeover != nil {
		s.work.Go(func() { await(draining, completePoll, s.markIfComplete) })
		defer context.AfterFunc(ctx, s.changeover.Served.Hurry)()
	}
	s.setLeader(s)
	wait.Until(s.tick, time.Second, ctx.Done())
	s.setLeader(nil)
	s.drain(draining)
}

// restore makes the pipeline and its output from the entries in the cluster. It is false if the context ends first.
func (s *session) restore(ctx context.Context) bool {
	for _, ready := range []chan struct{}{s.configured, s.clusterSeen} {
		select {
		case <-ready:
		case <-ctx.Done():
			return false
		}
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
	teams, err := s.awaitTeams(ctx)
	if err != nil {
		return err
	}
	all := kubernetes.Snapshot{Objects: slices.Clip(inCluster.Objects)}
	for _, t := range teams {
		all.Objects = append(all.Objects, t.snapshot.Objects...)
	}
	served, stored, err := s.restoreServed(ctx, all.Stored(s.name()))
	if err != nil {
		return err
	}
	stored = s.withWaiting(ctx, stored)
	s.mu.Lock()
	defer s.unlock()
	writer := kubernetes.NewWriter(s.client, s.name(), inCluster, s.setForeign)
	s.writer = writer
	teams = s.addTeams(teams)
	if s.output = writer; served != nil {
		s.changeover = changeover.New(time.Now(), served, writer, s.sink.Spec.Output, s.lastObjects())
		s.output = s.changeover
	}
	s.output.SetPaused(s.deleted || s.paused)
	s.pipeline = pipeline.New(time.Now(), s.configInForce(), s.checkpoint, stored, s.output)
	s.pipeline.SetPaused(time.Now(), s.paused)
	s.openTeams(teams)
	for _, t := range s.teams { // Some may have been read meanwhile.
		s.join(t)
	}
	logging.FromContext(ctx).Infow("Restored the entries", "objects", len(stored.ServiceEntries)+len(stored.WorkloadEntries))
	return nil
}

func (s *session) name() types.NamespacedName {
	return types.NamespacedName{Namespace: s.self.Namespace, Name: s.self.Name}
}

// unlock ends a use of the pipeline that may have changed the routing.
func (s *session) unlock() {
	defer s.mu.Unlock()
	if s.pipeline != nil {
		s.history.Add(s.pipeline.TakeHistory())
	}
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
		return s.output.Settled() || deleted || s.checkLease() != nil, nil
	})
	if err != nil {
		logging.FromContext(ctx).Warnw("Stopping with writes left, which the next leader makes at the next resync", "writes", pending)
	}
}

func (s *session) tick() {
	s.mu.Lock()
	defer s.unlock()
	now := time.Now()
	s.pipeline.SetUnread(s.unreadNamespaces())
	if s.pipeline.Tick(now); s.advanceChangeover(now) {
		s.pipeline.Configure(now, s.configInForce())
	}
}

func (s *session) setForeign(entries []output.Foreign) {
	s.mu.Lock()
	defer s.unlock()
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
	defer s.unlock()
	switch {
	case s.stopping || s.checkLease() != nil:
		return receiver.Stopping
	case !s.pipeline.Lists(source):
		return receiver.OtherSource
	case s.pipeline.Apply(time.Now(), source, update, cause):
		return receiver.Applied
	}
	return receiver.Stale
}
