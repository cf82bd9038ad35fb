package mcp

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/anypb"
)

// istiod pushes only after 100 ms without a change, or after 10 s. So after it has taken an answer, the next one waits
// for that quiet, and for an estimate of the work that istiod still has with what changed.
const (
	gap           = 125 * time.Millisecond
	workPerChange = 500 * time.Microsecond
	longestGap    = time.Second
)

// headStart is how long new WorkloadEntries go before a change of hosts. istiod configures the sidecar at a new entry's
// address at once, with no debounce. If its host is just changing its form, that sidecar loses its port until the next
// push. This is short enough for both answers to share one push.
const headStart = 50 * time.Millisecond

// answer replaces all that a client has of one kind.
type answer struct {
	kind      kind
	resources []*anypb.Any
	// changes counts the entries that it adds, changes or removes.
	changes int
	// delay is the time to let pass before the next answer.
	delay time.Duration
}

func gapAfter(answers []answer) time.Duration {
	wait := gap
	for _, a := range answers {
		wait += time.Duration(a.changes) * workPerChange
	}
	return min(wait, longestGap)
}

// sent is what one stream has been given. It is pure.
type sent struct {
	fullBodies bool
	// entries lacks a kind that hasn't been answered yet.
	entries map[kind]map[string]*entry
}

func newSent(fullBodies bool) *sent {
	return &sent{fullBodies: fullBodies, entries: map[kind]map[string]*entry{}}
}

// catchUp gives the answers that bring the stream to these entries. The new goes before the old, so that a host that
// changes its form always has its endpoints.
func (s *sent) catchUp(entries []*entry) (answers []answer) {
	hosts := make([]*entry, 0, len(entries))
	var workloads []*entry
	for _, e := range entries {
		if e.kind == serviceEntries {
			hosts = append(hosts, e)
		} else {
			workloads = append(workloads, e)
		}
	}
	hostAnswer := s.answer(serviceEntries, hosts)
	if len(hostAnswer) > 0 && slices.ContainsFunc(workloads, s.lacks) {
		answers = s.answer(workloadEntries, slices.Concat(workloads, s.others(workloadEntries, workloads)))
		answers[0].delay = headStart
	}
	return slices.Concat(answers, hostAnswer, s.answer(workloadEntries, workloads))
}

func (s *sent) lacks(e *entry) bool {
	had := s.entries[e.kind][e.name]
	return had == nil || had.version != e.version
}

// others gives the entries that the stream has beside these.
func (s *sent) others(kind kind, entries []*entry) (others []*entry) {
	current := make(map[string]bool, len(entries))
	for _, e := range entries {
		current[e.name] = true
	}
	for name, e := range s.entries[kind] {
		if !current[name] {
			others = append(others, e)
		}
	}
	return others
}

// answer records and gives the one answer with these entries, or none where the stream has just them.
func (s *sent) answer(kind kind, entries []*entry) []answer {
	had, answered := s.entries[kind]
	if !answered {
		had = make(map[string]*entry, len(entries))
		s.entries[kind] = had
	}
	// What has changed goes first, so that istiod's 100 ms begin before it reads the rest.
	resources := make([]*anypb.Any, len(entries))
	changed := 0
	unchanged := len(entries)
	for _, e := range entries {
		if s.lacks(e) {
			had[e.name] = e
			resources[changed] = e.full
			changed++
			continue
		}
		unchanged--
		resources[unchanged] = e.stub
		if s.fullBodies {
			resources[unchanged] = e.full
		}
	}
	removed := len(had) - len(entries)
	if removed > 0 {
		for _, e := range s.others(kind, entries) {
			delete(had, e.name)
		}
	}
	if answered && changed+removed == 0 {
		return nil
	}
	return []answer{{kind: kind, resources: resources, changes: changed + removed}}
}
