package kubernetes

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// inventory is what the sink's namespaces have, and what is wanted in them, by key and by service. Its methods that
// take news from the cluster return the service that it concerns, or nil.
type inventory struct {
	sink types.NamespacedName
	// open holds the namespaces that may be written in.
	open     sets.Set[string]
	objects  map[output.Key]*object
	services map[string]*service
}

func (n *inventory) service(name string) *service {
	if n.services[name] == nil {
		n.services[name] = &service{name: name, written: step.Written{Records: map[output.Key]*step.Record{}}}
	}
	return n.services[name]
}

func (n *inventory) object(key output.Key) *object {
	if n.objects[key] == nil {
		n.objects[key] = &object{key: key}
	}
	return n.objects[key]
}

// file puts an object among the records of the service that wants it. One that none wants stays where it is.
func (n *inventory) file(o *object, otherwise *service) {
	owner := otherwise
	if len(o.wantedBy) > 0 {
		owner = o.wantedBy[len(o.wantedBy)-1]
	}
	if o.service != nil && o.service != owner {
		delete(o.service.written.Records, o.key)
	}
	o.service = owner
	o.Blocked = o.isForeign() || !n.open.Has(o.key.Namespace)
	if owner != nil {
		owner.written.Records[o.key] = &o.Record
	}
}

// want replaces what a service should have. It returns the other services that have lost or gained an object by that.
func (n *inventory) want(s *service, wanted output.Wanted) (others []*service) {
	var touched []*object
	for _, content := range s.wanted.All() {
		o := n.object(content.Key)
		o.wantedBy = slices.DeleteFunc(o.wantedBy, func(other *service) bool { return other == s })
		touched = append(touched, o)
	}
	for _, content := range wanted.All() {
		o := n.object(content.Key)
		o.wantedBy = append(o.wantedBy, s)
		o.Share(content)
		touched = append(touched, o)
	}
	s.wanted = wanted
	for _, o := range touched {
		before := o.service
		n.file(o, before)
		for _, other := range []*service{before, o.service} {
			if before != o.service && other != nil && other != s {
				others = append(others, other)
			}
		}
	}
	return others
}

// observe records an object as the API server has it.
func (n *inventory) observe(now time.Time, actual output.Object) *service {
	o := n.object(output.KeyOf(actual))
	version := versionOf(actual.GetResourceVersion())
	if version <= o.version {
		return nil
	}
	o.version = version
	hasChanged := o.observe(now, n.sink, actual, nil)
	owner := o.service
	if owner == nil && !o.isForeign() {
		owner = n.service(translate.ServiceOf(actual))
	}
	n.file(o, owner)
	if !hasChanged {
		return nil
	}
	o.Failed = nil // The watch has now told what won, if the write lost a race.
	if o.writing > 0 && o.Object != nil {
		return nil // It is most likely the write's own doing. If it isn't, the write fails or the step's end shows it.
	}
	return owner
}

// observeGone records that a key had no object at a resource version, and reports whether the service's own delete is the cause.
func (n *inventory) observeGone(now time.Time, key output.Key, version uint64) (_ *service, isExpected bool) {
	o := n.objects[key]
	if o == nil || version < o.version {
		return nil, false
	}
	isExpected = o.service != nil && o.seen != nil && o.seen.isOwn && len(o.wantedBy) == 0 && (o.Object == nil || o.writing > 0)
	o.version = version
	if o.seen != nil {
		o.Failed = nil
	}
	o.seen = nil
	o.Set(now, nil)
	n.file(o, o.service)
	if o.service == nil {
		delete(n.objects, key)
	}
	return o.service, isExpected
}

// keysIn gives those of a namespace, in order.
func (n *inventory) keysIn(namespace string) []output.Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(n.objects)), func(key output.Key) bool { return key.Namespace != namespace })
	slices.SortFunc(keys, output.Key.Compare)
	return keys
}

// prune forgets the keys of a service that have nothing, and that nobody wants, and returns them.
func (n *inventory) prune(now time.Time, s *service) (pruned []output.Key) {
	for key := range s.written.Records {
		o := n.objects[key]
		if !o.Expire(now) || len(o.wantedBy) > 0 || o.writing > 0 {
			continue
		}
		if o.seen == nil {
			delete(n.objects, key)
		}
		if o.seen == nil || o.isForeign() {
			n.file(o, nil)
			pruned = append(pruned, key)
		}
	}
	return pruned
}

// report tells of the objects that others keep the sink from writing.
func (n *inventory) report(now time.Time, tell func(service string, key output.Key, reason, cause string)) {
	var stuck []*object
	for _, o := range n.objects {
		isKept := o.seen != nil && o.seen.isOwn && len(o.seen.finalizers) > 0 && o.seen.deletedAt != nil && now.Sub(o.seen.deletedAt.Time) >= outageAfter
		if isKept || o.isForeign() && len(o.wantedBy) > 0 {
			stuck = append(stuck, o)
		}
	}
	slices.SortFunc(stuck, func(a, b *object) int { return a.key.Compare(b.key) })
	for _, o := range stuck {
		if o.isForeign() {
			tell(o.service.name, o.key, problem.WriteRefused, "it already exists and isn't labelled as this sink's, so the sink doesn't change it")
		} else {
			tell(o.service.name, o.key, problem.WriteFailed, fmt.Sprintf("it can't be deleted until the finalizers %q are removed", o.seen.finalizers))
		}
	}
}
