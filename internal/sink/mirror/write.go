package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// MaxWriters bounds the writes under way.
const MaxWriters = 16

// longOutage is how many failures in a row take some seconds.
const longOutage = 5

var retryBackoff = backoff.Policy{First: 100 * time.Millisecond, Longest: 15 * time.Second}

// Verb is create, update or delete.
type Verb string

// The verbs of a Write.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
)

// Write is one request to the API server. An update or a delete is tied to the very version that was
// seen to be the sink's, so it can't hit an object that has become someone else's.
type Write struct {
	Verb Verb
	Key  Key
	// Object is what to create or update.
	Object Object
	// UID and ResourceVersion are a delete's preconditions.
	UID             types.UID
	ResourceVersion string
	Cause           Cause
}

type flight struct {
	job     *job
	step    step
	digest  uint64
	watched uint64 // the newest version that the watch brought meanwhile
}

type failure struct {
	count int
	retry time.Time // zero once it is queued again
	err   error
}

// Next gives a write to start now, if there is one. Its result must go to Done.
func (m *Mirror) Next(now time.Time) (Write, bool) {
	if opens, ok := m.pacer.opens(now); !ok || now.Before(opens) || len(m.flying) >= MaxWriters {
		return Write{}, false
	}
	for {
		j, key, s, ok := m.queue.take()
		if !ok {
			return Write{}, false
		}
		// A key that is under way or waits for a retry is reviewed again afterwards.
		_, needed := m.stepFor(key)
		if failed := m.failures[key]; !needed || m.flying[key] != nil || failed != nil && !failed.retry.IsZero() {
			if !needed {
				delete(m.failures, key)
			}
			m.queue.finish(j, s)
			continue
		}
		m.flying[key] = &flight{job: j, step: s, digest: m.wanted[key].digest}
		m.pacer.start(now)
		return m.write(key, j.cause), true
	}
}

// NextAt tells when Next will have a write, unless that waits on something other than time.
func (m *Mirror) NextAt(now time.Time) (time.Time, bool) {
	opens, ok := m.pacer.opens(now)
	return opens, ok && len(m.flying) < MaxWriters && m.queue.isReady()
}

func (m *Mirror) write(key Key, cause Cause) Write {
	want, isWanted := m.wanted[key]
	have, isStored := m.stored[key]
	version := strconv.FormatUint(have.version, 10)
	if !isWanted {
		return Write{Verb: Delete, Key: key, UID: have.uid, ResourceVersion: version, Cause: cause}
	}
	object := want.object.DeepCopyObject().(Object)
	if !isStored || have.deleting {
		return Write{Verb: Create, Key: key, Object: object, Cause: cause}
	}
	object.SetResourceVersion(version)
	object.SetFinalizers(have.finalizers)
	maps.Copy(object.GetAnnotations(), have.annotations)
	return Write{Verb: Update, Key: key, Object: object, Cause: cause}
}

// Done takes the API server's answer to a write: the object, unless it was a delete or failed.
func (m *Mirror) Done(now time.Time, write Write, answer Object, err error) {
	key, f := write.Key, m.flying[write.Key]
	delete(m.flying, key)
	if write.Verb == Delete && apierrors.IsNotFound(err) {
		err = nil
	}
	have, isStored := m.stored[key]
	switch {
	case err != nil:
		failed := cmp.Or(m.failures[key], &failure{})
		failed.count++
		failed.err, failed.retry = err, now.Add(retryBackoff.After(failed.count))
		m.failures[key] = failed
	case write.Verb == Delete && isStored && have.uid == write.UID:
		have.deleting = true
		m.stored[key] = have
	case write.Verb != Delete && parseVersion(answer.GetResourceVersion()) >= f.watched:
		m.store(key, answer, f.digest)
	}
	if err == nil {
		delete(m.failures, key)
		m.review(key)
	}
	if !isOutage(err) && m.pacer.outages >= longOutage {
		// The API server is back. Left to their backoff, new entries would come well after the removal of the old.
		m.retry(func(failed *failure) bool { return isOutage(failed.err) })
	}
	m.queue.finish(f.job, f.step)
	neighbours := 0 // A new service's entries come before its host, so istiod has nothing to match them for.
	if f.job.live {
		neighbours = len(m.stored)
	}
	m.pacer.done(now, neighbours, isOutage(err), m.queue.isReady())
}

// Tick queues the failed writes whose retry is due.
func (m *Mirror) Tick(now time.Time) {
	m.retry(func(failed *failure) bool { return !now.Before(failed.retry) })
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
