package kubernetes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// problemAfter lets a blip pass before a write that gets no answer is a problem.
	problemAfter = 5 * time.Second
	// outageAfter leaves time for another write to show that the sink can still work.
	outageAfter = 10 * time.Second
	// toleratedRaces is how often a write may lose to what the watch has yet to bring, before that is a problem.
	toleratedRaces = 3
)

var errWritesRefused = errors.New("writes are refused")

// failures are the keys whose last write has failed, for the status.
type failures struct {
	byKey map[output.Key]*failure
	// lastSuccess is when the latest write began that has succeeded.
	lastSuccess time.Time
}

type failure struct {
	service string
	verb    Verb
	err     error
	// since is when the first of the failed writes began.
	since time.Time
	count int
}

func (f *failures) note(write Write, err error) {
	if err == nil {
		delete(f.byKey, write.Key)
		if write.began.After(f.lastSuccess) {
			f.lastSuccess = write.began
		}
		return
	}
	failed := &failure{service: write.service.name, verb: write.Verb, err: err, since: write.began, count: 1}
	if earlier := f.byKey[write.Key]; earlier != nil {
		failed.since = earlier.since
		failed.count += earlier.count
	}
	f.byKey[write.Key] = failed
}

func (f *failures) count(key output.Key) int {
	if failed := f.byKey[key]; failed != nil {
		return failed.count
	}
	return 0
}

func (f *failures) keys() []output.Key {
	return slices.SortedFunc(maps.Keys(f.byKey), output.Key.Compare)
}

// report tells of each failure that is a problem of its service.
func (f *failures) report(now time.Time, tell func(service string, key output.Key, reason, cause string)) {
	for _, key := range f.keys() {
		switch failed := f.byKey[key]; {
		case isRefusal(failed.err) || isRace(failed.err) && failed.count > toleratedRaces:
			tell(failed.service, key, problem.WriteRefused, failed.err.Error())
		case isUnanswered(failed.err) && now.Sub(failed.since) >= problemAfter:
			tell(failed.service, key, problem.WriteFailed, failed.err.Error())
		}
	}
}

// outage gives the cause that the sink can't write in its own namespace. Failures count only while no later write has
// succeeded, and one service's new objects alone are just that service's problem.
func (f *failures) outage(now time.Time, namespace string) error {
	keys := slices.DeleteFunc(f.keys(), func(key output.Key) bool {
		return isRace(f.byKey[key].err) || f.lastSuccess.After(f.byKey[key].since) || key.Namespace != namespace
	})
	if len(keys) == 0 {
		return nil
	}
	first := f.byKey[keys[0]]
	isBroad := func(key output.Key) bool { return f.byKey[key].verb != Create || f.byKey[key].service != first.service }
	isLong := func(key output.Key) bool { return now.Sub(f.byKey[key].since) >= outageAfter }
	if !slices.ContainsFunc(keys, isBroad) || !slices.ContainsFunc(keys, isLong) {
		return nil
	}
	what := fmt.Sprintf("such as the %s of %s %s for the service %.128q", first.verb, keys[0].Kind, keys[0].Name, first.service)
	if isRefusal(first.err) {
		return fmt.Errorf("%w, %s: %w", errWritesRefused, what, first.err)
	}
	return fmt.Errorf("writes fail, %s: %w", what, first.err)
}
