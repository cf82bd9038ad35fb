package kubernetes

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// lanes is the order of the work queue. Services whose callers are live go before those that are new to the mesh or get
// no answers. It implements workqueue.Queue, whose methods the work queue calls under its own lock.
type lanes struct {
	fast, slow []string

	mu     sync.Mutex
	isSlow sets.Set[string]
}

// place chooses the lane for the next time that a service is queued.
func (l *lanes) place(svc *service) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if svc.isNew || svc.isProbing {
		l.isSlow.Insert(svc.name)
	} else {
		l.isSlow.Delete(svc.name)
	}
}

func (l *lanes) Push(service string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isSlow.Has(service) {
		l.slow = append(l.slow, service)
	} else {
		l.fast = append(l.fast, service)
	}
}

func (l *lanes) Pop() string {
	lane := &l.fast
	if len(l.fast) == 0 {
		lane = &l.slow
	}
	service := (*lane)[0]
	*lane = (*lane)[1:]
	return service
}

func (l *lanes) Len() int { return len(l.fast) + len(l.slow) }

func (*lanes) Touch(string) {}
