package broadcast

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAllWhoWaitWakeWhenTheConditionIsMet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signal Signal
		var state, woken atomic.Int32
		for range 3 {
			go func() {
				if Await(t.Context(), signal.Next, func() bool { return state.Load() == 2 }) {
					woken.Add(1)
				}
			}()
		}
		for _, want := range []int32{0, 3} {
			synctest.Wait()
			state.Add(1)
			signal.Notify()
			synctest.Wait()
			if woken.Load() != want {
				t.Errorf("%d woke in the state %d, want %d", woken.Load(), state.Load(), want)
			}
		}
	})
}

func TestAChangeDuringTheTestIsNotMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signal Signal
		changed := false
		Await(t.Context(), signal.Next, func() bool {
			seen := changed
			changed = true
			signal.Notify()
			return seen
		})
	})
}

func TestAwaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signal Signal
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if Await(ctx, signal.Next, func() bool { return false }) {
			t.Error("a condition that is never met was met")
		}
	})
}
