package sink

import (
	"context"
	"time"

	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

// specHandler applies each change of the sink's own IstioSink, so that a new mapping needs no restart.
func (s *session) specHandler(ctx context.Context) kubernetes.Handler {
	return kubernetes.Handler{
		Listed: func(objects []output.Object, _ string) {
			s.mu.Lock()
			defer s.unlock()
			s.setFailure(ctx, watchingSpec, nil)
			if len(objects) == 0 {
				s.setDeleted(true)
			} else {
				s.configure(ctx, objects[0].(*sinks.IstioSink))
			}
		},
		Changed: func(object output.Object) {
			s.mu.Lock()
			defer s.unlock()
			s.configure(ctx, object.(*sinks.IstioSink))
		},
		Deleted: func(output.Object) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.setDeleted(true)
		},
		Failed: func(err error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.setFailure(ctx, watchingSpec, err)
		},
	}
}

func (s *session) setDeleted(deleted bool) {
	if s.deleted = deleted; s.output != nil {
		s.output.SetPaused(deleted || s.paused)
	}
}

// configure leaves the last valid spec in force where this one is invalid.
func (s *session) configure(ctx context.Context, sink *sinks.IstioSink) {
	// Writes stop before a new spec applies, and resume only under it. An invalid one can do both.
	if sink.Spec.Paused {
		s.setPaused(ctx, true)
	}
	defer s.setPaused(ctx, sink.Spec.Paused)
	defer s.setDeleted(sink.DeletionTimestamp != nil)
	s.followTeams(ctx, sink.Status.ClaimNamespaces)
	if s.sink != nil && s.sink.UID == sink.UID && s.sink.Generation == sink.Generation &&
		s.sink.Annotations[sinks.ReleaseAnnotation] == sink.Annotations[sinks.ReleaseAnnotation] {
		return
	}
	s.sink = sink
	inForce, err := validspec.InForce(sink, s.validSpec)
	s.setFailure(ctx, checkingSpec, err)
	if inForce == nil {
		return
	}
	s.sink = inForce
	config, err := pipeline.NewConfig(inForce)
	if err == nil {
		s.validSpec, err = lease.Pack(inForce.Spec)
	}
	if err != nil { // An earlier release's spec may be invalid now.
		s.setFailure(ctx, checkingSpec, err)
		return
	}
	if len(s.validSpec) > validspec.MaxBytes {
		logging.FromContext(ctx).Warnw("The spec is too big to be stored, so the sink can't restart while a later one is invalid", "bytes", len(s.validSpec))
	}
	if s.config == nil {
		close(s.configured)
	}
	unchanged := s.config != nil && config.Equal(*s.config)
	if s.config = &config; s.pipeline != nil && !unchanged {
		s.advanceChangeover(time.Now())
		s.pipeline.Configure(time.Now(), s.configInForce())
	}
}
