package step

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// view is what is written, as of one moment. It notes the earliest time that some rule waits for.
type view struct {
	Written
	now   time.Time
	again time.Time
}

func (v *view) hasPassed(at time.Time) bool {
	if !v.now.Before(at) {
		return true
	}
	if v.again.IsZero() || at.Before(v.again) {
		v.again = at
	}
	return false
}

// hostsIn gives the records of the hosts that a namespace has.
func (v *view) hostsIn(namespace string) (hosts []*Record) {
	for key, record := range v.Records {
		if key.IsHost() && key.Namespace == namespace && record.exists() {
			hosts = append(hosts, record)
		}
	}
	return hosts
}

// areLearnt reports whether the entries are written, and istiod has had the time to learn of most of them. To wait for
// all would let steady churn hold a host back for ever.
func (v *view) areLearnt(entries []*output.Packed) bool {
	var since []time.Time
	for _, entry := range entries {
		record := v.Records[entry.Key]
		if !record.has(entry) {
			return false
		}
		since = append(since, record.since)
	}
	slices.SortFunc(since, time.Time.Compare)
	return len(since) == 0 || v.hasPassed(since[len(since)/2].Add(learnWithin))
}

func entriesIn(namespace string, objects []*output.Packed) (entries []*output.Packed) {
	for _, object := range objects {
		if !object.Key.IsHost() && object.Key.Namespace == namespace {
			entries = append(entries, object)
		}
	}
	return entries
}
