package lease

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// PublishPeriod is how often a session is asked for its annotations.
const PublishPeriod = time.Second

// Session is the work of a leader, from winning the Lease to giving it up.
type Session interface {
	// Run works until the context ends.
	Run(ctx context.Context)
	// Annotations are to be stored on the Lease. They are asked for before, during and after Run.
	// The call may wait for the session's locks, since no renewal waits for it.
	Annotations() map[string]string
}

// publisher keeps a session's annotations at hand, so that a slow pass over a big catalog can't cost the Lease.
type publisher struct {
	session Session
	latest  atomic.Pointer[publication]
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

// run runs the session, and leaves its last annotations for the write that releases the Lease.
func (p *publisher) run(ctx context.Context) {
	over := make(chan struct{})
	var publishing sync.WaitGroup
	publishing.Go(func() { wait.Until(p.publish, PublishPeriod, over) })
	p.session.Run(ctx)
	close(over)
	publishing.Wait()
	p.publish()
}
