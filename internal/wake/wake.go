// Package wake tells a loop that it has something to look at.
package wake

// Signal holds one wake-up at most, so any number of them cost the loop one look.
type Signal chan struct{}

// New makes a Signal.
func New() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
