package events

import (
	"errors"
	"testing"
	"time"
)

func partOf(sequence, number, count int) Update {
	return Update{Sequence: Sequence(sequence), Service: &Service{Name: "web", Part: Part{number, count}}}
}

func TestAssemblerIsBounded(t *testing.T) {
	for size, room := range map[int]int{100: 128, 1 << 20: 64} {
		var a Assembler
		for i := range room + 1 {
			if _, complete, err := a.Add(moment, partOf(i, 1, 2), size); complete || errors.Is(err, ErrTooManyParts) != (i == room) {
				t.Fatalf("part %d of %d bytes: complete %t, error %v, want room for %d", i+1, size, complete, err, room)
			}
		}
		if _, complete, _ := a.Add(moment, partOf(0, 0, 0), size); !complete {
			t.Error("a full buffer stops an event that has no parts")
		}
		if _, complete, err := a.Add(moment.Add(61*time.Second), partOf(0, 2, 2), size); complete || err != nil {
			t.Errorf("after a minute: complete %t, error %v, want the old parts gone", complete, err)
		}
	}
}

func TestAssemblerKeepsSequencesApart(t *testing.T) {
	var a Assembler
	for i, step := range []struct {
		part             Update
		complete, refuse bool
	}{
		{part: partOf(1, 1, 2)},
		{part: partOf(2, 2, 2)},
		{part: partOf(2, 1, 3), refuse: true},
		{part: partOf(2, 1, 2), complete: true},
		{part: partOf(1, 2, 2)}, // Its other half was let go when the newer whole was complete.
	} {
		if _, complete, err := a.Add(moment, step.part, 1); complete != step.complete || (err != nil) != step.refuse {
			t.Errorf("step %d: complete %t, error %v", i+1, complete, err)
		}
	}
}
