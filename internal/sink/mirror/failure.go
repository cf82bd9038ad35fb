package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// longOutage is how many failures in a row take some seconds.
const longOutage = 5

var retryBackoff = backoff.Policy{First: 100 * time.Millisecond, Longest: 15 * time.Second}

type failure struct {
	count int
	retry time.Time // zero once it is queued again
	err   error
}

func (m *Mirror) noteFailure(now time.Time, key Key, f *flight, err error) {
	failed := cmp.Or(m.failures[key], &failure{})
	failed.count++
	failed.err, failed.retry = err, now.Add(retryBackoff.After(failed.count))
	m.failures[key] = failed
	// A write that got no answer may have landed. Until the watch or another write tells, the object could be anything.
	if have, isStored := m.stored[key]; isStored && have.version == f.base && isOutage(err) {
		have.digest, have.answers, have.form = 0, 0, form{selects: true, lists: true}
		m.stored[key] = have
	}
}

// Tick queues the failed writes whose retry is due, and those that wait for them.
func (m *Mirror) Tick(now time.Time) {
	m.retry(func(failed *failure) bool { return !now.Before(failed.retry) })
	m.reviewPostponed()
}

func (m *Mirror) retry(isDue func(*failure) bool) {
	for _, key := range slices.SortedFunc(maps.Keys(m.failures), compareKeys) {
		if _, needed := m.stepFor(key); !needed {
			delete(m.failures, key)
		} else if failed := m.failures[key]; isDue(failed) {
			failed.retry = time.Time{}
			m.review(key)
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
func (m *Mirror) Problems() []common.Problem {
	logs := map[string]*problem.Log{}
	add := func(key Key, cause string) {
		service := cmp.Or(m.wanted[key].service, m.stored[key].service)
		logs[service] = cmp.Or(logs[service], &problem.Log{})
		logs[service].Add(problem.WriteRefused, fmt.Sprintf("%s %s: %s", key.Kind, key.Name, cause))
	}
	for _, key := range slices.SortedFunc(maps.Keys(m.failures), compareKeys) {
		if failed := m.failures[key]; isRefusal(failed.err) || isRace(failed.err) && failed.count > 3 {
			add(key, failed.err.Error())
		}
	}
	var taken []Key
	for key, have := range m.stored {
		if !have.owned && m.wanted[key].object != nil {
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
func (m *Mirror) Outage() error {
	if m.pacer.outages < longOutage {
		return nil
	}
	for _, key := range slices.SortedFunc(maps.Keys(m.failures), compareKeys) {
		if err := m.failures[key].err; isOutage(err) {
			return err
		}
	}
	return nil
}
