package events

import (
	"fmt"
	"strconv"
	"time"
)

// Sequence orders the events of one source. It is a hybrid clock: Unix nanoseconds, but always
// more than the one before. Consul's index can't serve, since it goes back after a restore
// and stands still when a filter changes.
type Sequence int64

// MaxSkew is how far from a subscriber's own clock a sequence may be and still be obeyed.
const MaxSkew = 10 * time.Minute

const sequenceDigits = 20

// SequenceAt gives the sequence of a moment.
func SequenceAt(moment time.Time) Sequence { return Sequence(moment.UnixNano()) }

// Next gives the sequence that follows s.
func (s Sequence) Next(now time.Time) Sequence {
	// No subscriber that can hear this clock has obeyed a sequence so far ahead of it.
	// Going on from there would keep the source mute long after a wrong clock was put right.
	if s.Time().Sub(now) > 2*MaxSkew {
		return SequenceAt(now)
	}
	return max(s+1, SequenceAt(now))
}

// Time gives the moment that the sequence stands for.
func (s Sequence) Time() time.Time { return time.Unix(0, int64(s)) }

// String pads with zeros, so that sequences sort as text too.
func (s Sequence) String() string { return fmt.Sprintf("%0*d", sequenceDigits, int64(s)) }

// ParseSequence reads what String wrote.
func ParseSequence(text string) (Sequence, error) {
	number, err := strconv.ParseUint(text, 10, 63)
	if err != nil || len(text) != sequenceDigits {
		return 0, fmt.Errorf("the sequence %.40q is not a number of %d digits", text, sequenceDigits)
	}
	return Sequence(number), nil
}
