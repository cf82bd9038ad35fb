package calls

import (
	"context"
	"slices"
	"sync"
	"time"
)

// callTimeout is generous, so that only a call that hangs counts as failed on a busy machine.
const callTimeout = 30 * time.Second

// Func makes one call, and returns the ID of the server that answered.
type Func func(context.Context) (string, error)

// Steady makes one call after another, and retries none.
type Steady struct {
	stop func()

	mu  sync.Mutex
	log Log
}

// Repeat calls until Stop, with a pause after each call.
func Repeat(call Func, pause time.Duration) *Steady {
	stopping := make(chan struct{})
	var calling sync.WaitGroup
	s := &Steady{stop: sync.OnceFunc(func() {
		close(stopping)
		calling.Wait()
	})}
	calling.Go(func() {
		for {
			s.record(call)
			select {
			case <-stopping:
				return
			case <-time.After(pause):
			}
		}
	})
	return s
}

func (s *Steady) record(call Func) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	server, err := call(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, Outcome{Server: server, Err: err, Ended: time.Now()})
}

// Stop lets the last call end.
func (s *Steady) Stop() { s.stop() }

// Calls returns all calls so far.
func (s *Steady) Calls() Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}
