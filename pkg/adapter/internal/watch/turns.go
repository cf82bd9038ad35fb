package watch

import "context"

// turns bounds how many do something at once.
type turns chan struct{}

// take waits for a turn, which must be given back. It fails only where the context ends first.
func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turns) giveBack() { <-t }
