package step

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// Record is what istiod has, or may have, under one key.
type Record struct {
	// Object is nil where there is none.
	Object *output.Packed
	// Unsure means that a write got no answer, so that Object may be out of date.
	Unsure bool
	// Blocked means that the key can't be written, as when someone else's object has it.
	Blocked bool
	// Failed is the change that waits for a retry, if one does.
	Failed *Failure

	// since is when Object got its selector or labels, and its export.
	since time.Time
	// unconfirmed are the versions that may be there in place of Object.
	unconfirmed []*output.Packed
	// doubtEnds is when an unanswered create that the watch has not shown counts as never made.
	doubtEnds time.Time
	// replaced are the hosts that istiod may not have seen go.
	replaced []replacedHost
}

// Failure is a change that could not be made. Another content is another change, which is tried at once.
type Failure struct {
	// Digest is zero for a delete.
	Digest uint64
	// Refused means that the change has certainly not been made, and is unlikely ever to be.
	Refused bool
}

type replacedHost struct {
	host  *output.Packed
	until time.Time
}

// Set records what is certainly there now, which is nothing for nil.
func (r *Record) Set(now time.Time, object *output.Packed) {
	for _, before := range r.present() {
		if before.Key.IsHost() && !isAlike(before, object) {
			r.replaced = append(r.replaced, replacedHost{before, now.Add(learnWithin)})
		}
	}
	if r.Unsure || !isAlike(r.Object, object) {
		r.since = now
	}
	r.Object = object
	r.Unsure = false
	r.unconfirmed = nil
}

// Share lets one copy serve both, where a wanted object equals what is there.
func (r *Record) Share(wanted *output.Packed) {
	if r.Object != nil && r.Object.Digest == wanted.Digest {
		r.Object = wanted
	}
}

// Doubt records a change that got no answer, until the next Set.
func (r *Record) Doubt(now time.Time, change Change) {
	r.Unsure = true
	r.doubtEnds = now.Add(shownWithin)
	if change.Object != nil {
		r.MayBe(change.Object)
	}
}

// MayBe records a version that may be there, until the next Set.
func (r *Record) MayBe(object *output.Packed) {
	r.unconfirmed = slices.DeleteFunc(r.unconfirmed, func(earlier *output.Packed) bool { return isAlike(earlier, object) })
	r.unconfirmed = append(r.unconfirmed, object)
}

// Shadow records that istiod prefers another output's object of this key just now. It can't begin to forget a host that
// is exported to nobody here, while it may have an exported one from there.
func (r *Record) Shadow(now time.Time) {
	if r.Object != nil && r.Object.Unexported {
		r.since = now
	}
}

// Expire forgets what time has settled, and reports whether nothing is left to know. It goes before Next.
func (r *Record) Expire(now time.Time) (isEmpty bool) {
	r.replaced = slices.DeleteFunc(r.replaced, func(old replacedHost) bool { return !now.Before(old.until) })
	if r.Object == nil && r.Unsure && !now.Before(r.doubtEnds) {
		r.Unsure = false
		r.unconfirmed = nil
	}
	return !r.MayExist() && len(r.replaced) == 0
}

// MayExist reports whether the object is there, or may be.
func (r *Record) MayExist() bool { return r.Object != nil || r.Unsure }

// HasMade reports whether a change is certainly in effect.
func (r *Record) HasMade(change Change) bool {
	if change.Object == nil {
		return !r.exists()
	}
	return r.has(change.Object)
}

// HasFailed reports whether a change waits for a retry.
func (r *Record) HasFailed(change Change) bool {
	return r.Failed != nil && r.Failed.Digest == change.Digest()
}

// has reports whether exactly this is there. It may be asked of a key with no record.
func (r *Record) has(object *output.Packed) bool {
	return r.exists() && !r.Unsure && r.Object.Digest == object.Digest
}

func (r *Record) isRefused() bool { return r.Failed != nil && r.Failed.Refused }

func (r *Record) exists() bool { return r != nil && r.Object != nil }

// present gives the versions that the output may have.
func (r *Record) present() []*output.Packed {
	switch {
	case r == nil:
		return nil
	case r.Object == nil:
		return slices.Clip(r.unconfirmed)
	}
	return append(slices.Clip(r.unconfirmed), r.Object)
}

// possible gives the versions that istiod may have.
func (r *Record) possible(now time.Time) []*output.Packed {
	if r == nil {
		return nil
	}
	versions := r.present()
	for _, old := range r.replaced {
		if now.Before(old.until) {
			versions = append(versions, old.host)
		}
	}
	return versions
}

// isAlike reports whether two versions agree in all that decides which host has which entry, and who sees it.
func isAlike(a, b *output.Packed) bool {
	return a != nil && b != nil && a.Labels == b.Labels && a.Unexported == b.Unexported
}
