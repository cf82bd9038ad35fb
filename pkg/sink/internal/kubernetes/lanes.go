package kubernetes

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// lanes is the order of the work queue: services that are in the mesh already go before new ones, since their callers
// are live. It implements workqueue.Queue, whose methods the work queue calls under its own lock.
type lanes struct {
	live, added []string

	mu    sync.Mutex
	isNew sets.Set[string]
}

func (l *lanes) setNew(service string, isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isNew {
		l.isNew.Insert(service)
	} else {
		l.isNew.Delete(service)
	}
}

func (l *lanes) hasNew(service string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.isNew.Has(service)
}

func (l *lanes) Push(service string) {
	if l.hasNew(service) {
		l.added = append(l.added, service)
	} else {
		l.live = append(l.live, service)
	}
}

func (l *lanes) Pop() string {
	lane := &l.live
	if len(l.live) == 0 {
		lane = &l.added
	}
	service := (*lane)[0]
	*lane = (*lane)[1:]
	return service
}

func (l *lanes) Len() int { return len(l.live) + len(l.added) }

func (*lanes) Touch(string) {}
