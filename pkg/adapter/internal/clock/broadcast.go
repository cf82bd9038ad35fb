package clock

import "sync"

// Broadcast wakes any number of goroutines at a change. Its zero value is ready for use.
type Broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next is closed by the next Raise. Take it before you look at what may change.
func (b *Broadcast) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

// Raise never blocks.
func (b *Broadcast) Raise() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}
