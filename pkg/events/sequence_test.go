package events

import (
	"testing"
	"time"
)

var moment = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func TestSequenceNext(t *testing.T) {
	now := SequenceAt(moment)
	for _, test := range []struct {
		name       string
		last, want Sequence
	}{
		{"the first", 0, now},
		{"the same instant", now, now + 1},
		{"the clock went back", now + Sequence(5*time.Minute), now + Sequence(5*time.Minute) + 1},
		{"a wrong clock was put right", now + Sequence(time.Hour), now},
	} {
		if got := test.last.Next(moment); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
