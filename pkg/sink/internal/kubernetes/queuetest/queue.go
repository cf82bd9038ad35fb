// Package queuetest lets tests drive a Scheduler on one goroutine, with a clock of their own.
package queuetest

import (
	"maps"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
)

// Queue is a work queue whose timers run on a test's clock, and only when it is asked.
type Queue struct {
	workqueue.TypedInterface[string]
	now func() time.Time
	due map[string]time.Time
}

// New gives a queue that is ready once it has been passed to a scheduler by Wrap.
func New(now func() time.Time) *Queue { return &Queue{now: now, due: map[string]time.Time{}} }

// Wrap adds the timers to a work queue.
func (q *Queue) Wrap(queue workqueue.TypedInterface[string]) workqueue.TypedDelayingInterface[string] {
	q.TypedInterface = queue
	return q
}

// AddAfter keeps the earliest time of each item, as client-go's does.
func (q *Queue) AddAfter(item string, delay time.Duration) {
	at := q.now().Add(delay)
	if earlier, isSet := q.due[item]; !isSet || at.Before(earlier) {
		q.due[item] = at
	}
}

// Take gives an item, if one is queued or due.
func (q *Queue) Take() (item string, ok bool) {
	if !q.IsReady() {
		return "", false
	}
	item, _ = q.Get() // It is never shut down.
	return item, true
}

// IsReady queues the items that are due, and reports whether Take has one.
func (q *Queue) IsReady() bool {
	for _, item := range slices.Sorted(maps.Keys(q.due)) {
		if !q.now().Before(q.due[item]) {
			delete(q.due, item)
			q.Add(item)
		}
	}
	return q.Len() > 0
}

// NextDue tells when the first timer ends, if there is one.
func (q *Queue) NextDue() (at time.Time, ok bool) {
	if len(q.due) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(slices.Collect(maps.Values(q.due)), time.Time.Compare), true
}
