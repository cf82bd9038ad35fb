package adapter

import (
	"context"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/report"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const floorAnnotation = "consul.knative.dev/sequence-floor"

// term is a pipeline that runs while its pod holds the Lease.
type term struct {
	pipeline *Pipeline
	revision string
}

func newTerm(config Config, revision string, annotations map[string]string) *term {
	floor, _ := events.ParseSequence(annotations[floorAnnotation]) // With none, the clock alone sets the sequence.
	return &term{pipeline: NewPipeline(config, floor), revision: revision}
}

// Run implements lease.Term.
func (t *term) Run(ctx context.Context) {
	defer t.pipeline.collectMetrics(ctx)()
	t.pipeline.Run(ctx)
}

// Annotations implements lease.Term.
func (t *term) Annotations() map[string]string {
	r := t.pipeline.report()
	r.Revision = t.revision
	t.pipeline.mu.Lock()
	defer t.pipeline.mu.Unlock()
	floor := t.pipeline.outbox.Reserve(time.Now(), lease.Duration)
	return map[string]string{report.Annotation: r.Encode(), floorAnnotation: floor.String()}
}
