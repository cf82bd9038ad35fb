package kubernetes

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// step orders one service's writes: a host appears with its endpoints in place,
// and the new is there before the old goes.
type step int

const (
	stepWorkloadEntries step = iota
	stepServiceEntries
	// Hosts go first. Where istiod falls back on another source for one, that may not need the entries.
	stepDeleteHosts
	stepDelete
	steps
)

// turnLength is how many writes a service gets before the next one's turn, so that a big one starves none.
const turnLength = 16

// hostDelay is how many new services go first, between one's entries and its hosts. istiod learns of entries more
// slowly than of hosts, and scans the namespace again for each entry that it learns of after the host.
const hostDelay = 128

// queue holds the keys to write, by service.
type queue struct {
	jobs map[string]*job
	// Services that are in the mesh already go before new ones, since their callers are live.
	existing, added []*job
}

type job struct {
	service  string
	existing bool
	keys     [steps][]Key
	queued   map[Key]step
	inFlight [steps]int
	// stalled counts the writes under way that take too long.
	stalled int
	turn    int
	cause   output.Cause
}

func (q *queue) add(service string, key Key, s step, existing bool, cause output.Cause) {
	j := q.jobs[service]
	if j == nil {
		j = &job{service: service, existing: existing, queued: map[Key]step{}}
		list := q.listOf(j)
		q.jobs[service], *list = j, append(*list, j)
	}
	if !cause.Observed.IsZero() {
		j.cause = cause
	}
	at, queued := j.queued[key]
	if queued && at == s {
		return
	}
	if queued {
		j.keys[at] = slices.DeleteFunc(j.keys[at], func(other Key) bool { return other == key })
	}
	j.queued[key], j.keys[s] = s, append(j.keys[s], key)
}

// next gives the step that the job can take a key from, if its earlier steps are done.
func (j *job) next() (step, bool) {
	for s := range steps {
		if len(j.keys[s]) > 0 {
			return s, true
		}
		if j.inFlight[s] > 0 {
			break
		}
	}
	return 0, false
}

// stepChooser gives the step that a job may take a key from now, if there is one.
type stepChooser func(*job) (step, bool)

func (stepOf stepChooser) canGo(j *job) bool {
	_, ok := stepOf(j)
	return ok
}

// isReady reports whether take has a key to give.
func (q *queue) isReady(stepOf stepChooser) bool {
	return slices.ContainsFunc(q.existing, stepOf.canGo) || slices.ContainsFunc(q.added, stepOf.canGo)
}

// take hands out a key, which must be given back to finish.
func (q *queue) take(stepOf stepChooser) (j *job, key Key, s step, ok bool) {
	for _, list := range []*[]*job{&q.existing, &q.added} {
		at := slices.IndexFunc(*list, stepOf.canGo)
		if at < 0 {
			continue
		}
		j = (*list)[at]
		s, _ = stepOf(j)
		key, j.keys[s] = j.keys[s][0], j.keys[s][1:]
		delete(j.queued, key)
		j.inFlight[s]++
		if j.turn++; j.turn%turnLength == 0 {
			*list = append(slices.Delete(*list, at, at+1), j)
		}
		return j, key, s, true
	}
	return nil, Key{}, 0, false
}

func (q *queue) finish(j *job, s step) {
	if j.inFlight[s]--; j.inFlight != [steps]int{} {
		return
	}
	list := q.listOf(j)
	at := slices.Index(*list, j)
	switch {
	case len(j.queued) == 0:
		delete(q.jobs, j.service)
		*list = slices.Delete(*list, at, at+1)
	case !j.existing && s == stepWorkloadEntries && len(j.keys[s]) == 0:
		*list = slices.Delete(*list, at, at+1)
		*list = slices.Insert(*list, min(at+hostDelay, len(*list)), j)
	}
}

func (q *queue) listOf(j *job) *[]*job {
	if j.existing {
		return &q.existing
	}
	return &q.added
}

func (q *queue) size() (keys int) {
	for _, j := range q.jobs {
		keys += len(j.queued)
	}
	return keys
}
