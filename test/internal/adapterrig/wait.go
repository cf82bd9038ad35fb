package adapterrig

import (
	"context"
	"fmt"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// Patience bounds each step. It is under the time after which each service is read again anyway, which would
// hide a missed change.
const Patience = 60 * time.Second

// Ctx returns a context for one step.
func (r *Rig) Ctx() context.Context {
	ctx, cancel := context.WithTimeout(r.T.Context(), Patience)
	r.T.Cleanup(cancel)
	return ctx
}

// Eventually waits until a check passes.
func (r *Rig) Eventually(check func() error) {
	r.T.Helper()
	r.Must(poll.Until(r.Ctx(), check))
}

// Within waits until a check passes, for a step whose deadline tells right from wrong. It logs the time taken.
func (r *Rig) Within(deadline time.Duration, what string, check func() error) {
	r.T.Helper()
	began := time.Now()
	ctx, cancel := context.WithTimeout(r.T.Context(), deadline)
	defer cancel()
	if err := poll.Until(ctx, check); err != nil {
		r.T.Fatalf("%s: not within %s: %v", what, deadline, err)
	}
	r.T.Logf("time: %s: %s", what, time.Since(began).Round(10*time.Millisecond))
}

// WaitStatus waits for a status of the watcher, which want describes.
func (r *Rig) WaitStatus(want string, holds func(adapter.Status) bool) {
	r.T.Helper()
	r.Eventually(func() error {
		if status := r.Status(); !holds(status) {
			return fmt.Errorf("the adapter's status is %+v, want %s", status, want)
		}
		return nil
	})
}

// WaitNoDoubt waits until the watcher sees all of Consul.
func (r *Rig) WaitNoDoubt() {
	r.T.Helper()
	r.WaitStatus("no doubt", func(s adapter.Status) bool { return s.Err == nil })
}
