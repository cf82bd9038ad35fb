package kubernetes

import "testing"

func TestOnlyARefusedWriteIsNotWaitedFor(t *testing.T) {
	for _, c := range []struct {
		err     error
		settled bool
	}{{errRefused, true}, {errDown, false}, {errExists, false}} {
		f := newFixture(t)
		f.want(entry("a", "192.0.2.1"))
		writes := f.take()
		if len(writes) != 1 || f.Settled() {
			t.Fatalf("%d writes are under way and Settled is %t, want 1 and false", len(writes), f.Settled())
		}
		if f.Done(f.now, writes[0], nil, c.err); f.Settled() != c.settled {
			t.Errorf("after the answer %q, Settled is %t", c.err, f.Settled())
		}
	}
}
