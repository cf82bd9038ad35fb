package kubernetes

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// longOutage is how many failures in a row take some seconds.
const longOutage = 5

var retryBackoff = wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: 15 * time.Second}

type failure struct {
	count   int
	backoff wait.Backoff
	retry   time.Time // zero once it is queued again
	err     error
}

func (s *Scheduler) recordFailure(now time.Time, key Key, f *request, err error) {
	failed := cmp.Or(s.failures[key], &failure{backoff: retryBackoff})
	failed.count++
	failed.err, failed.retry = err, now.Add(failed.backoff.Step())
	s.failures[key] = failed
	// A write that got no answer may have landed. Until the watch or another write tells, the object could be anything.
	if have, isObserved := s.observed[key]; isObserved && have.version == f.base && isOutage(err) {
		have.digest, have.written, have.form = 0, 0, form{selects: true, lists: true}
		s.observed[key] = have
	}
}

// Tick queues the failed writes whose retry is due, and those that wait for them.
func (s *Scheduler) Tick(now time.Time) {
	s.retry(func(failed *failure) bool { return !now.Before(failed.retry) })
	s.enqueuePostponed()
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

// Problems tells of the objects that can't be written.
func (s *Scheduler) Problems() []common.Problem {
	logs := map[string]*problem.Log{}
	add := func(key Key, cause string) {
		service := cmp.Or(s.desired[key].service, s.observed[key].service)
		logs[service] = cmp.Or(logs[service], &problem.Log{})
		logs[service].Add(problem.WriteRefused, fmt.Sprintf("%s %s: %s", key.Kind, key.Name, cause))
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.failures), compareKeys) {
		if failed := s.failures[key]; isRefusal(failed.err) || isRace(failed.err) && failed.count > 3 {
			add(key, failed.err.Error())
		}
	}
	var taken []Key
	for key, have := range s.observed {
		if !have.owned && s.desired[key].object != nil {
			taken = append(taken, key)
		}
	}
	for _, key := range slices.SortedFunc(slices.Values(taken), compareKeys) {
		add(key, "it is left alone, since it isn't labelled as this sink's")
	}
	var problems []common.Problem
	for service, log := range logs {
		problems = append(problems, log.Problems(service)...)
	}
	return problems
}

// Outage gives an error of the API server's, once writes have failed for some seconds.
func (s *Scheduler) Outage() error {
	if s.pacer.outages < longOutage {
		return nil
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.failures), compareKeys) {
		if err := s.failures[key].err; isOutage(err) {
			return err
		}
	}
	return nil
}
