package mirror

import (
	"maps"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

// MaxWriters bounds the writes under way.
const MaxWriters = 16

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
	base    uint64 // the stored version that the write is to replace
	watched uint64 // the newest version that the watch brought meanwhile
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
		_, needed := m.stepFor(key)
		switch failed := m.failures[key]; {
		case !needed:
			delete(m.failures, key)
		case m.flying[key] != nil || failed != nil && !failed.retry.IsZero(): // It is reviewed again afterwards.
		case m.isPremature(j.service, key):
			m.postponed.Insert(key)
		default:
			m.flying[key] = &flight{job: j, step: s, digest: m.wanted[key].digest, base: m.stored[key].version}
			m.pacer.start(now, m.queue.isReady())
			return m.write(key, j.cause), true
		}
		m.queue.finish(j, s)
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
		m.noteFailure(now, key, f, err)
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
	m.pacer.done(now, m.neighbours(f.job, write), isOutage(err))
}

// neighbours counts the objects that istiod compares with, for a write.
func (m *Mirror) neighbours(j *job, write Write) int {
	// A new service's entries come before its host, and a host with no selector has nothing to match.
	if !j.live || write.Key.Kind == ServiceEntry && !formOf(write.Object).selects {
		return 0
	}
	return len(m.stored)
}
