package lease

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/kmap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
)

const (
	// PublishPeriod is how often a session is asked for its annotations.
	PublishPeriod = time.Second
	// StalledAfter is how long a session may take to give them before its report says Stalled.
	StalledAfter = 20 * time.Second

	reasonStalled = "Stalled"
)

// Session is the work of a leader, from winning the Lease to giving it up.
type Session interface {
	// Run works until the context ends. It must Check that context before it writes or sends anything.
	Run(ctx context.Context)
	// Annotations are to be stored on the Lease. They are asked for before, during and after Run.
	// The call may wait for the session's locks, since no renewal waits for it.
	Annotations() map[string]string
}

// publisher keeps a session's annotations at hand, so that a slow pass over a big catalog can't cost the Lease.
type publisher struct {
	session Session
	term    term
	latest  atomic.Pointer[publication]
	logged  logonce.Set[string]
}

type publication struct {
	annotations map[string]string
	at          time.Time
}

func newPublisher(session Session) *publisher {
	p := &publisher{session: session}
	p.publish()
	return p
}

func (p *publisher) publish() {
	p.latest.Store(&publication{annotations: p.session.Annotations(), at: time.Now()})
}

// annotations gives the latest. Once they are old, their report says so instead of vouching for a stuck session.
func (p *publisher) annotations(ctx context.Context) map[string]string {
	latest := p.latest.Load()
	if time.Since(latest.at) <= StalledAfter {
		p.logged.End(reasonStalled)
		return latest.annotations
	}
	report, _ := ReadReport(latest.annotations) // With none, the failure is all that it tells.
	report.Failure = NewCondition(reasonStalled, fmt.Errorf("the leader pod has been stuck for over %s, and its liveness probe fails after %s: check its CPU and memory limits", StalledAfter, deadAfter))
	if p.logged.Begin(reasonStalled) {
		logging.FromContext(ctx).Warnw("The mesh may differ from Consul", "reason", report.Failure.Reason, "cause", report.Failure.Message)
	}
	return kmap.Union(latest.annotations, map[string]string{ReportAnnotation: report.Encode()})
}

// run runs the session, and leaves its last annotations for the write that releases the Lease.
func (p *publisher) run(ctx context.Context) {
	over := make(chan struct{})
	var publishing sync.WaitGroup
	publishing.Go(func() { wait.Until(p.publish, PublishPeriod, over) })
	p.session.Run(context.WithValue(ctx, termKey{}, &p.term))
	close(over)
	publishing.Wait()
	p.publish()
}
