package outbox

import (
	"slices"
	"sort"
	"time"
)

const (
	firstRetryDelay = 250 * time.Millisecond
	// The longest delay is short, so that a change made while a standby sink takes over lands soon after.
	retryDoublings = 4
)

// retryDelay gives the wait that follows so many earlier retries. The jitter, from 0 to 1, takes off up to half.
func retryDelay(retries int, jitter float64) time.Duration {
	delay := firstRetryDelay << min(retries, retryDoublings)
	return time.Duration(float64(delay) * (1 - jitter/2))
}

// retry is the next try of a send that has failed. It has the message where that is news, and otherwise the subject
// whose state is to be sent afresh.
type retry struct {
	at      time.Time
	message *Message
	subject subject
}

// timeline holds the retries that aren't due yet, by their time.
type timeline []retry

func (t *timeline) add(next retry) { *t = slices.Insert(*t, t.countDue(next.at), next) }

func (t *timeline) takeDue(now time.Time) []retry {
	count := t.countDue(now)
	due := slices.Clone((*t)[:count])
	clear((*t)[:count])
	*t = (*t)[count:]
	return due
}

func (t *timeline) cancel(message *Message) {
	*t = slices.DeleteFunc(*t, func(r retry) bool { return r.message == message })
}

func (t *timeline) countDue(now time.Time) int {
	return sort.Search(len(*t), func(i int) bool { return (*t)[i].at.After(now) })
}
