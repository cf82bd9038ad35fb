package mcp

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
)

// servedService is what one service should have, and what the Store has of it.
type servedService struct {
	wanted  output.Wanted
	written step.Written
	// waiting counts the changes that are yet to be made, and again is when time may allow more.
	waiting int
	again   time.Time
	// unencoded holds the keys whose entry in the Store is out of date.
	unencoded sets.Set[output.Key]
}

func newServedService() *servedService {
	return &servedService{written: step.Written{Records: map[output.Key]*step.Record{}}, unencoded: sets.New[output.Key]()}
}

func (s *servedService) record(key output.Key) *step.Record {
	if s.written.Records[key] == nil {
		s.written.Records[key] = &step.Record{}
	}
	return s.written.Records[key]
}

func (s *servedService) want(wanted output.Wanted) {
	s.wanted = wanted
	for _, object := range wanted.All() {
		if record := s.written.Records[object.Key]; record != nil {
			record.Share(object)
		}
	}
}

// advance takes all the steps that need no wait, since a write to the Store takes no time and can't fail. It gives the
// entries that the service has after them.
func (s *servedService) advance(now time.Time, store *Store) ([]*entry, error) {
	next := step.Next(now, s.written, s.wanted)
	for len(next.Changes) > 0 {
		for _, change := range next.Changes {
			s.record(change.Key).Set(now, change.Object)
			s.unencoded.Insert(change.Key)
		}
		next = step.Next(now, s.written, s.wanted)
	}
	s.waiting = len(next.Remaining)
	s.again = next.Again

	var entries []*entry
	for key, record := range s.written.Records {
		if record.Expire(now) {
			delete(s.written.Records, key)
		}
		if record.Object == nil {
			continue
		}
		e := store.get(servedKey(key))
		if e == nil || s.unencoded.Has(key) {
			var err error
			e, err = encodeOver(now, record.Object, e)
			if err != nil {
				return nil, fmt.Errorf("%s can't be encoded: %w", key.Name, err)
			}
		}
		entries = append(entries, e)
	}
	clear(s.unencoded)
	return entries, nil
}

// noteWaiting counts what a pause keeps back. A restored object may differ only in what isn't served, such as its owner.
func (s *servedService) noteWaiting(now time.Time, store *Store) {
	isServed := func(change step.Change) bool {
		served := store.get(servedKey(change.Key))
		if served == nil || change.Object == nil {
			return false
		}
		e, err := encodeOver(now, change.Object, served)
		return err == nil && e.version == served.version // The error is reported once the pause has ended.
	}
	s.waiting = len(slices.DeleteFunc(step.Next(now, s.written, s.wanted).Remaining, isServed))
}

// encodeOver keeps the creation time of the entry that it replaces, if there is one.
func encodeOver(now time.Time, object *output.Packed, before *entry) (*entry, error) {
	if before != nil {
		return encode(object.Unpack(), before.created)
	}
	return encode(object.Unpack(), now.Truncate(time.Second))
}

func (s *servedService) hasObjectsIn(namespace string) bool {
	for key, record := range s.written.Records {
		if key.Namespace == namespace && record.MayExist() {
			return true
		}
	}
	return false
}

func (s *servedService) isFinished() bool { return s.waiting == 0 && s.again.IsZero() }

func (s *servedService) isEmpty() bool {
	return s.isFinished() && len(s.written.Records) == 0 && len(s.wanted.All()) == 0
}
