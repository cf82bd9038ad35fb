package lease

import (
	"context"
	"sync"
)

// preparation is one call of Prepare.
type preparation struct {
	ready   chan struct{}
	cancel  func()
	running sync.WaitGroup
}

func startPreparation(ctx context.Context, prepare func(context.Context, func())) *preparation {
	ctx, cancel := context.WithCancel(ctx)
	p := &preparation{ready: make(chan struct{}), cancel: cancel}
	p.running.Go(func() { prepare(ctx, sync.OnceFunc(func() { close(p.ready) })) })
	return p
}

// end stops a preparation, if there is one, and gives nil.
func (p *preparation) end() *preparation {
	if p != nil {
		p.cancel()
		p.running.Wait()
	}
	return nil
}
