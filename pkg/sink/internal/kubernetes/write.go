package kubernetes

import (
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// MaxWriters bounds the writes under way, apart from those that have stalled.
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
	Object output.Object
	// UID and ResourceVersion are a delete's preconditions.
	UID             types.UID
	ResourceVersion string
	Cause           output.Cause
}

type request struct {
	job     *job
	step    step
	began   time.Time
	stalled bool
	digest  uint64
	slot    nameSlot
	base    uint64 // the observed version that the write is to replace
	watched uint64 // the newest version that the watch brought meanwhile
}

// Next gives a write to start now, if there is one. Its result must go to Done.
func (s *Scheduler) Next(now time.Time) (Write, bool) {
	s.noteStalls(now)
	if now.Before(s.pacer.opens(now)) || !s.hasFreeWriter() {
		return Write{}, false
	}
	for {
		j, key, at, ok := s.take()
		if !ok {
			return Write{}, false
		}
		_, needed := s.stepFor(key)
		switch failed := s.failures[key]; {
		case !needed:
			delete(s.failures, key)
		case s.inFlight[key] != nil || failed != nil && !failed.retry.IsZero(): // It is queued again afterwards.
		case s.isPremature(j.service, key):
			s.postponed.Insert(key)
		default:
			want, _ := s.writable(key)
			s.holdName(key, want.slot)
			s.inFlight[key] = &request{job: j, step: at, began: now, digest: want.digest, slot: want.slot, base: s.observed[key].version}
			s.pacer.start(now, s.queue.isReady(s.stepOf))
			return s.write(key, j.cause), true
		}
		s.queue.finish(j, at)
	}
}

// NextAt tells when Next will have a write, unless that waits on something other than time.
func (s *Scheduler) NextAt(now time.Time) (time.Time, bool) {
	switch {
	case !s.queue.isReady(s.stepOf):
		return time.Time{}, false
	case !s.hasFreeWriter():
		return s.nextStall()
	}
	return s.pacer.opens(now), true
}

func (s *Scheduler) hasFreeWriter() bool {
	return s.pacer.inFlight < MaxWriters && len(s.inFlight) < maxOpen
}

func (s *Scheduler) write(key Key, cause output.Cause) Write {
	want, isDesired := s.writable(key)
	have, isObserved := s.observed[key]
	version := strconv.FormatUint(have.version, 10)
	if !isDesired {
		return Write{Verb: Delete, Key: key, UID: have.uid, ResourceVersion: version, Cause: cause}
	}
	object := want.object.Unpack()
	if !isObserved || have.deleting {
		return Write{Verb: Create, Key: key, Object: object, Cause: cause}
	}
	object.SetResourceVersion(version)
	object.SetFinalizers(have.finalizers)
	for key, value := range have.annotations {
		if !translate.OwnsAnnotation(object, key) {
			object.GetAnnotations()[key] = value
		}
	}
	return Write{Verb: Update, Key: key, Object: object, Cause: cause}
}

// Done takes the API server's answer to a write: the object, unless it was a delete or failed.
// It reports whether the service has just begun to fail.
func (s *Scheduler) Done(now time.Time, write Write, answer output.Object, err error) (isNews bool) {
	key, f := write.Key, s.inFlight[write.Key]
	if delete(s.inFlight, key); f.stalled {
		f.job.stalled--
	} else {
		s.pacer.forget()
	}
	_, wasFailing := s.troubles[f.job.service]
	if write.Verb == Delete && apierrors.IsNotFound(err) {
		err = nil
	}
	have, isObserved := s.observed[key]
	switch {
	case err != nil:
		s.recordFailure(now, write, f, err)
	case write.Verb == Delete && isObserved && have.uid == write.UID:
		have.deleting = true
		s.observed[key] = have
	case write.Verb != Delete && parseVersion(answer.GetResourceVersion()) >= f.watched:
		s.record(key, answer, f.digest)
	}
	if err == nil {
		delete(s.failures, key)
		s.enqueue(key)
		if f.began.After(s.lastSuccess) {
			s.lastSuccess = f.began
		}
	}
	s.releaseName(f.job.service, key, f.slot)
	s.noteAnswer(now, key, err)
	s.queue.finish(f.job, f.step)
	s.pacer.done(now, s.neighbours(f.job, write))
	return err != nil && !wasFailing
}

// neighbours counts the objects that istiod compares with, for a write.
func (s *Scheduler) neighbours(j *job, write Write) int {
	// A new service's entries come before its host, and a host with no selector has nothing to match.
	if !j.existing || write.Key.Kind == ServiceEntry && !formOf(write.Object).selects {
		return 0
	}
	return len(s.observed)
}
