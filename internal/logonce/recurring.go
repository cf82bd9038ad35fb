package logonce

import (
	"sync"
	"time"
)

// calm is how long a recurring fault must stay away before it counts as ended.
const calm = 3 * time.Minute

// Recurring is a Set for faults whose end nobody sees, such as refused requests: each ends after a calm. Keys are never
// forgotten, so they must be few. The zero value is ready for use, and is safe for concurrent use.
type Recurring[K comparable] struct {
	mu   sync.Mutex
	last map[K]time.Time
}

// Begin notes that a fault has occurred, and tells whether that is its first time, or the first after a calm.
func (r *Recurring[K]) Begin(fault K) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil {
		r.last = map[K]time.Time{}
	}
	isNew := time.Since(r.last[fault]) > calm
	r.last[fault] = time.Now()
	return isNew
}
