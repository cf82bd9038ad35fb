package mirror

import "slices"

// step orders one service's writes: a host appears with its endpoints in place,
// and the new is there before the old goes.
type step int

const (
	stepWorkloadEntries step = iota
	stepServiceEntries
	stepDelete
	steps
)

// turnLength is how many writes a service gets before the next one's turn, so that a big one starves none.
const turnLength = 16

// queue holds the keys to write, by service.
type queue struct {
	jobs map[string]*job
	// Services that are in the mesh already go before new ones, since their callers are live.
	live, fresh []*job
}

type job struct {
	service string
	live    bool
	keys    [steps][]Key
	queued  map[Key]step
	flying  [steps]int
	turn    int
	cause   Cause
}

func (q *queue) add(service string, key Key, s step, live bool, cause Cause) {
	j := q.jobs[service]
	if j == nil {
		j = &job{service: service, live: live, queued: map[Key]step{}}
		if q.jobs[service] = j; live {
			q.live = append(q.live, j)
		} else {
			q.fresh = append(q.fresh, j)
		}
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
		if j.flying[s] > 0 {
			break
		}
	}
	return 0, false
}

// isReady reports whether take has a key to give. Only jobs with a write under way are passed over.
func (q *queue) isReady() bool {
	return slices.ContainsFunc(q.live, canGo) || slices.ContainsFunc(q.fresh, canGo)
}

func canGo(j *job) bool {
	_, ok := j.next()
	return ok
}

// take hands out a key, which must be given back to finish.
func (q *queue) take() (j *job, key Key, s step, ok bool) {
	for _, lane := range []*[]*job{&q.live, &q.fresh} {
		at := slices.IndexFunc(*lane, canGo)
		if at < 0 {
			continue
		}
		j = (*lane)[at]
		s, _ = j.next()
		key, j.keys[s] = j.keys[s][0], j.keys[s][1:]
		delete(j.queued, key)
		j.flying[s]++
		if j.turn++; j.turn%turnLength == 0 {
			*lane = append(slices.Delete(*lane, at, at+1), j)
		}
		return j, key, s, true
	}
	return nil, Key{}, 0, false
}

func (q *queue) finish(j *job, s step) {
	if j.flying[s]--; len(j.queued) > 0 || j.flying != [steps]int{} {
		return
	}
	delete(q.jobs, j.service)
	for _, lane := range []*[]*job{&q.live, &q.fresh} {
		if at := slices.Index(*lane, j); at >= 0 {
			*lane = slices.Delete(*lane, at, at+1)
			return
		}
	}
}

func (q *queue) size() (keys int) {
	for _, j := range q.jobs {
		keys += len(j.queued)
	}
	return keys
}
