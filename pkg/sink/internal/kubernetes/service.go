package kubernetes

import (
	"cmp"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
)

// turnLength is how many writes of one service begin together.
const turnLength = 16

// service is one item of the work queue.
//
// It is idle, queued, or busy with a turn, which is up to turnLength changes of one step. After a turn it goes to the
// back of the queue, so that a big service starves none. A change that fails is set aside, and the service goes on with
// the rest. When only such changes are left, it waits for its backoff and then tries them all again, in their order.
//
// A turn that gets no answer at all sets the whole step aside, or dead entries would stay routed for minutes behind new
// ones that each take a timeout to fail. The service then probes, with one write a turn. Any answer shows that the API
// server may only have been away, so what got none is tried once more at once, before more of the old goes.
type service struct {
	name    string
	wanted  output.Wanted
	written step.Written
	cause   output.Cause
	// isNew means that it is yet to be in the mesh.
	isNew bool
	// next is the step as of the last look, less the changes that have been begun. isStale means that it must look again.
	next    step.Step
	isStale bool

	// writing counts the turn's writes that are under way, and isAnswered means that one has been made or refused.
	writing    int
	isAnswered bool
	isProbing  bool
	// hasRetriedEarly means that an answer has ended a wait since the last backoff, so what fails now fails by itself.
	hasRetriedEarly bool
	// retryAt is set while it waits for its backoff.
	retryAt time.Time
}

// look works out the next step. It reports whether some changes are set aside.
func (s *service) look(now time.Time) (isFailing bool) {
	if len(s.wanted.StandIns) == 0 {
		s.written.Refusing = "" // Only a move goes by it.
	}
	// It has no record of an object that another service has taken.
	wanted := s.wanted.Only(func(object *output.Packed) bool { return s.written.Records[object.Key] != nil })
	s.next = step.Next(now, s.written, wanted)
	s.isStale = false
	return slices.ContainsFunc(s.next.Remaining, func(change step.Change) bool { return s.written.Records[change.Key].HasFailed(change) })
}

// needsLook is false in the middle of a step, whose changes stay safe until something else changes.
func (s *service) needsLook() bool { return s.isStale || len(s.next.Changes) == 0 }

// beginTurn gives the changes to make. A probe is one of those that have failed least.
func (s *service) beginTurn(failures func(output.Key) int) []step.Change {
	changes := s.next.Changes
	s.writing = min(turnLength, len(changes))
	if s.isProbing {
		s.writing = 1
		slices.SortStableFunc(changes, func(a, b step.Change) int { return cmp.Compare(failures(a.Key), failures(b.Key)) })
	}
	s.isAnswered = false
	s.next.Changes = changes[s.writing:]
	return changes[:s.writing]
}

// noteAnswer takes the end of one of the turn's writes.
func (s *service) noteAnswer(write Write, err error) {
	s.writing--
	s.isAnswered = s.isAnswered || !isUnanswered(err)
	s.isStale = s.isStale || err != nil
	switch {
	case write.Key.IsHost() || write.Verb != Create:
	case isRefusal(err):
		s.written.Refusing = write.Key.Namespace
	case err == nil && s.written.Refusing == write.Key.Namespace:
		s.written.Refusing = ""
	}
}

// endTurn reports whether a probe has been answered.
func (s *service) endTurn() (hasRecovered bool) {
	hasRecovered = s.isProbing && s.isAnswered
	s.isProbing = !s.isAnswered
	switch {
	case s.isProbing:
		for _, change := range s.next.Changes {
			if record := s.written.Records[change.Key]; record != nil {
				record.Failed = &step.Failure{Digest: change.Digest()}
			}
		}
	case !s.hasRetriedEarly && slices.ContainsFunc(s.remaining(), s.mayPass):
		s.retry()
		s.hasRetriedEarly = true
	}
	return hasRecovered
}

// mayPass reports whether a change has been set aside for something other than a refusal.
func (s *service) mayPass(change step.Change) bool {
	failed := s.written.Records[change.Key].Failed
	return failed != nil && !failed.Refused
}

// retry takes up the changes that were set aside.
func (s *service) retry() {
	s.retryAt = time.Time{}
	s.hasRetriedEarly = false
	s.isStale = true
	for _, record := range s.written.Records {
		record.Failed = nil
	}
}

// remaining gives the changes that are yet to be made.
func (s *service) remaining() (changes []step.Change) {
	for _, change := range s.next.Remaining {
		if record := s.written.Records[change.Key]; record != nil && !record.HasMade(change) {
			changes = append(changes, change)
		}
	}
	return changes
}

// pending counts those, but not the ones that never can be made.
func (s *service) pending() int {
	return len(slices.DeleteFunc(s.remaining(), func(change step.Change) bool { return s.written.Records[change.Key].Blocked }))
}

// isSettled reports whether only refusals keep it from what is wanted. To wait for those would delay a handover for nothing.
func (s *service) isSettled() bool {
	if s.writing > 0 {
		return false
	}
	return s.pending() == 0 || len(s.next.Changes) == 0 && s.next.Again.IsZero() && !slices.ContainsFunc(s.remaining(), s.mayPass)
}
