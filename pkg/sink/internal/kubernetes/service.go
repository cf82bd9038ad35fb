package kubernetes

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
)

// service is one item of the work queue.
//
// It is idle, queued, or busy with a turn, which is up to turnLength changes of one step. After a turn it goes to the
// back of the queue, so that a big service starves none. A change that fails is set aside, and the service goes on with
// the rest. When only such changes are left, it waits for its backoff and then tries them all again, in their order.
type service struct {
	name    string
	wanted  output.Wanted
	written step.Written
	cause   output.Cause
	// next is the step as of the last look. It is out of date during a turn.
	next step.Step
	// writing counts the turn's writes that are under way.
	writing int
	// isUnanswered means that a write of its last turn was neither made nor refused.
	isUnanswered bool
	// retryAt is set while it waits for its backoff.
	retryAt time.Time
}

// look works out the next step. It reports whether some changes are set aside.
func (s *service) look(now time.Time) (isFailing bool) {
	// It has no record of an object that another service has taken.
	wanted := s.wanted.Only(func(object *output.Packed) bool { return s.written.Records[object.Key] != nil })
	s.next = step.Next(now, s.written, wanted)
	return slices.ContainsFunc(s.next.Remaining, s.hasFailed)
}

func (s *service) hasFailed(change step.Change) bool {
	failed := s.written.Records[change.Key].Failed
	return failed != nil && failed.Digest == change.Digest()
}

// setAsideStep gives up on the rest of the step until the retry. Behind new entries that each take a timeout to fail,
// dead ones would stay routed for minutes.
func (s *service) setAsideStep() {
	for _, change := range s.next.Changes {
		if record := s.written.Records[change.Key]; record != nil && !s.hasFailed(change) {
			record.Failed = &step.Failure{Digest: change.Digest()}
		}
	}
}

func (s *service) retry() {
	s.retryAt = time.Time{}
	for _, record := range s.written.Records {
		record.Failed = nil
	}
}

// pending counts the changes that are yet to be made, but not those that never can be.
func (s *service) pending() (count int) {
	for _, change := range s.next.Remaining {
		if record := s.written.Records[change.Key]; record != nil && !record.Blocked {
			count++
		}
	}
	return count
}

// isSettled reports whether only refusals keep it from what is wanted. To wait for those would delay a handover for nothing.
func (s *service) isSettled() bool {
	if s.pending() == 0 {
		return s.writing == 0
	}
	mayPass := func(change step.Change) bool {
		record := s.written.Records[change.Key]
		return record != nil && record.Failed != nil && !record.Failed.Refused
	}
	return s.writing == 0 && len(s.next.Changes) == 0 && s.next.Again.IsZero() && !slices.ContainsFunc(s.next.Remaining, mayPass)
}
