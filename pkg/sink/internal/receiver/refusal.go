package receiver

import (
	"fmt"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

// refusalShownFor is how long a refused event of a listed source is mentioned in status.
const refusalShownFor = 3 * time.Minute

// refusal remembers why an event of a listed source was last refused.
type refusal struct {
	mu    sync.Mutex
	cause lease.Condition
	at    time.Time
}

func (r *refusal) record(reason, source string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cause = lease.NewCondition(reason, fmt.Errorf("an event from %s was refused: %w", source, err))
	r.at = time.Now()
}

func (r *refusal) recent() lease.Condition {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.at) > refusalShownFor {
		return lease.Condition{}
	}
	return r.cause
}
