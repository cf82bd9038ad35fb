package kubernetes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

var retryBackoff = wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: 15 * time.Second}

type failure struct {
	service string
	verb    Verb
	err     error
	// since is when the first of the failed writes began.
	since   time.Time
	count   int
	backoff wait.Backoff
	retry   time.Time // zero once it is queued again
}

func (s *Scheduler) recordFailure(now time.Time, write Write, f *request, err error) {
	key := write.Key
	failed := cmp.Or(s.failures[key], &failure{since: f.began, backoff: retryBackoff})
	failed.count++
	failed.service, failed.verb, failed.err, failed.retry = f.job.service, write.Verb, err, now.Add(failed.backoff.Step())
	s.failures[key] = failed
	t := s.troubles[failed.service]
	if isOutage(err) {
		if t.unanswered = true; f.stalled {
			t.hung++
		}
	}
	s.troubles[failed.service] = t
	s.noteUnseenHost(write, err)
	// A write that got no answer may have landed. Until the watch or another write tells, the object could be anything.
	if have, isObserved := s.observed[key]; isObserved && have.version == f.base && isOutage(err) {
		have.digest, have.written, have.form = 0, 0, form{selects: true, lists: true}
		s.observed[key] = have
	}
}

// isIsolated reports whether a later write has succeeded, so that the API server as a whole isn't to blame.
func (s *Scheduler) isIsolated(failed *failure) bool { return s.lastSuccess.After(failed.since) }

// noteAnswer has the pacer probe the API server once it has failed two services in a row, and until it answers.
func (s *Scheduler) noteAnswer(now time.Time, key Key, err error) {
	if !isOutage(err) {
		if s.pacer.isProbing() {
			// Left to their backoff, new entries would come well after the removal of the old.
			s.retry(func(failed *failure) bool { return isOutage(failed.err) })
			for service, t := range s.troubles {
				s.troubles[service] = trouble{unanswered: t.unanswered}
			}
		}
		s.lastUnanswered = nil
		s.pacer.stopProbing()
	} else if failed := s.failures[key]; !s.isIsolated(failed) {
		if s.lastUnanswered != nil && s.lastUnanswered.service != failed.service {
			s.pacer.startProbing(now)
		}
		s.lastUnanswered = failed
	}
}

// retryChanged spares a failed write its wait, now that another content is desired. It is still reported as failing.
func (s *Scheduler) retryChanged(key Key) {
	if _, needed := s.stepFor(key); !needed {
		delete(s.failures, key)
	} else if failed := s.failures[key]; failed != nil {
		failed.count, failed.backoff, failed.retry = 0, retryBackoff, time.Time{}
	}
}

// Tick queues the failed writes whose retry is due, and those that wait for them.
func (s *Scheduler) Tick(now time.Time) {
	s.retry(func(failed *failure) bool { return !now.Before(failed.retry) })
	s.enqueuePostponed()
	s.forgetTroubles()
	s.lastTick = now
}

func (s *Scheduler) retry(isDue func(*failure) bool) {
	for _, key := range slices.SortedFunc(maps.Keys(s.failures), compareKeys) {
		if _, needed := s.stepFor(key); !needed {
			delete(s.failures, key)
		} else if failed := s.failures[key]; isDue(failed) {
			failed.retry = time.Time{}
			s.enqueue(key)
		}
	}
}

// isRefusal tells an error that is about one object, from one that says the API server is unwell.
func isRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || apierrors.IsRequestEntityTooLargeError(err)
}

// isRace tells an error that the watch is about to explain.
func isRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

func isOutage(err error) bool { return err != nil && !isRefusal(err) && !isRace(err) }
