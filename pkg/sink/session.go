package sink

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/restore"
)

// restoreRetry is the wait after a failure to restore.
const restoreRetry = time.Second

// session is one term as the holder of the Lease. It is starting until it has restored a leader, which then works until
// the term ends, and drains. It reports throughout.
type session struct {
	pod    *process
	inputs *inputs
	// inherited is what the last leader left. It goes back onto the Lease until there is a leader to say better.
	inherited restore.Notes
	leader    atomic.Pointer[leader]
	monitor   *monitor
}

func newSession(ctx context.Context, pod *process, annotations map[string]string) *session {
	notes, err := restore.ReadNotes(annotations)
	if err != nil {
		logging.FromContext(ctx).Warnw("The checkpoint can't be read, so a late duplicate can stand until the next resync", zap.Error(err))
	}
	if pod.replica == nil {
		notes.Objects = ""
	}
	return &session{
		pod:       pod,
		inputs:    newInputs(pod.client, types.NamespacedName{Namespace: pod.self.Namespace, Name: pod.self.Name}, notes.ValidSpec),
		inherited: notes,
		monitor:   newMonitor(logging.FromContext(ctx)),
	}
}

// Run implements lease.Session.
func (s *session) Run(term context.Context) {
	logging.FromContext(term).Info("This pod holds the Lease")
	defer s.monitor.collectMetrics()()

	// The output and the watches outlast the term, so that what was acknowledged can still be written.
	ctx, stop := context.WithCancel(context.WithoutCancel(term))
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() { s.inputs.watch(ctx) })

	l := s.restore(ctx, term)
	if l == nil {
		return
	}
	s.leader.Store(l)
	work.Go(func() { l.run(ctx, s.inputs) })
	work.Go(func() { newClaimReporter(s.pod.client, l, s.monitor).run(term) })
	s.pod.setLeader(l)

	<-term.Done()
	s.pod.setLeader(nil)
	l.drain(ctx)
}

// restore tries until it has a leader that lasts as long as ctx. It gives nil if the term ends first.
func (s *session) restore(ctx, term context.Context) *leader {
	if !s.inputs.awaitSettings(term) {
		return nil
	}
	for {
		l, err := s.restoreOnce(ctx, term)
		if err != nil && term.Err() != nil {
			return nil
		}
		s.inputs.failures.set(ctx, restoring, err)
		if err == nil {
			return l
		}
		select {
		case <-time.After(restoreRetry):
		case <-term.Done():
			return nil
		}
	}
}

// restoreOnce does all the reading, and package restore says what wins.
func (s *session) restoreOnce(ctx, term context.Context) (*leader, error) {
	own, err := s.pod.entries.List(term)
	if err != nil {
		return nil, err
	}
	if !s.inputs.awaitTeams(term) {
		return nil, term.Err()
	}
	memory := restore.Memory{Notes: s.inherited}
	if replica := s.pod.replica; replica != nil {
		memory.Clients = replica.server.Istiods
		memory.Served, err = mcp.ReadServed(term, replica.server.Store, replica.snapshot)
		if err != nil {
			return nil, err
		}
	}

	given := s.inputs.current()
	listings := append([]output.Listing{own}, given.teams.listings()...)
	memory.InCluster = output.StoredIn(s.inputs.sink, listings...)
	restored, err := memory.Restore(ctx, restore.Start{
		Now:       time.Now,
		Config:    given.config(),
		Spec:      given.spec.sink.Spec,
		NewWriter: func() changeover.Writer { return kubernetes.NewWriter(ctx, s.pod.client, s.inputs.sink, listings) },
	})
	if err != nil {
		return nil, err
	}
	logging.FromContext(ctx).Infow("Restored the entries", "objects", restored.Objects)
	return newLeader(ctx, s.pod, restored, given), nil
}

// Annotations implements lease.Session. The log and the metrics get the same status.
func (s *session) Annotations() map[string]string {
	var current *status
	var notes restore.Notes
	if l := s.leader.Load(); l != nil {
		current, notes = l.report()
	} else {
		spec := s.inputs.current().spec
		current = &status{at: time.Now(), starting: true, generation: spec.generation()}
		notes = s.inherited
		notes.ValidSpec = spec.packed
	}
	current.failure = current.output.Failure
	if failure, isFailing := s.inputs.failures.first(); isFailing {
		current.failure = failure
	}
	s.monitor.update(current)
	return notes.Annotations(current.report(s.pod.self.Revision))
}
