package standin

import (
	"cmp"
	"math/rand/v2"
	"sync"
	"time"
)

// Faults are chances, from 0 to 1, that apply to each delivery. The sender is told of none of them.
type Faults struct {
	Seed uint64
	// Drop loses the event.
	Drop float64
	// Repeat delivers it a second time, later.
	Repeat float64
	// Reorder holds it back, so that newer events overtake it.
	Reorder float64
	// MaxDelay bounds how late a repeated or held event comes. It defaults to a second.
	MaxDelay time.Duration
}

// SetFaults sets the faults of the Brokers in a namespace. The zero value ends them.
func (b *Broker) SetFaults(namespace string, faults Faults) {
	faults.MaxDelay = cmp.Or(faults.MaxDelay, time.Second)
	b.faults.Store(namespace, &injector{Faults: faults, random: rand.New(rand.NewPCG(faults.Seed, 0))})
}

type injector struct {
	Faults
	mu     sync.Mutex
	random *rand.Rand
}

// plan decides whether an event is delivered now, and after which delays it is delivered later.
func (i *injector) plan() (now bool, later []time.Duration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.random.Float64() < i.Drop {
		return false, nil
	}
	held, repeated := i.random.Float64() < i.Reorder, i.random.Float64() < i.Repeat
	for _, late := range []bool{held, repeated} {
		if late {
			later = append(later, time.Duration(i.random.Int64N(int64(i.MaxDelay))))
		}
	}
	return !held, later
}

// disturb calls deliver as the namespace's faults decide, and returns what the sender is to be told.
func (b *Broker) disturb(namespace string, deliver func() bool) bool {
	faults, ok := b.faults.Load(namespace)
	if !ok {
		return deliver()
	}
	now, later := faults.(*injector).plan()
	for _, delay := range later {
		time.AfterFunc(delay, func() { deliver() })
	}
	return !now || deliver()
}
