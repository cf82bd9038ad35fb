package sink

import (
	"context"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/restore"
)

// fakeOutput has no service to take, and reports what it is told to.
type fakeOutput struct {
	output.Output
	status output.Status
}

func (*fakeOutput) LimitsLists() bool                                   { return true }
func (*fakeOutput) AwaitsCatalog() bool                                 { return false }
func (*fakeOutput) SetPaused(bool)                                      {}
func (*fakeOutput) Advance(sinks.IstioSinkSpec, *clusterview.View) bool { return false }
func (o *fakeOutput) Status() output.Status                             { return o.status }

func newTestSession(ctx context.Context) *session {
	s := newSession(ctx, &process{gate: receiver.NewGate(nil)}, nil)
	s.inputs.cluster = &clusterview.View{}
	return s
}

// lead gives the session a leader that has restored nothing.
func (s *session) lead(t *testing.T, out output.Output) *leader {
	g := s.inputs.current()
	restored := restore.Restored{Pipeline: pipeline.Restore(time.Now(), g.config(), catalog.Checkpoint{}, output.Stored{}, out), Output: out}
	l := newLeader(t.Context(), s.pod, restored, g)
	s.leader.Store(l)
	return l
}
