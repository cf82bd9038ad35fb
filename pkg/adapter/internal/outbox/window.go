package outbox

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clock"
)

const (
	// minWindow is where the window starts and ends. New changes have more room, as the mesh waits for them.
	minWindow, minChangeWindow, maxWindow = 4, 16, 128
	// unusedFor is how long a wide window outlasts its use. After that, the connections that bore it may be gone.
	unusedFor = 10 * time.Second

	// A send counts against the window for twice the latency, within these bounds. One that takes longer has most
	// likely reached our sink, and waits for someone else's.
	minCounted, maxChangeCounted = 250 * time.Millisecond, time.Second
	// But a sink that answers nothing may as well be drowning, and the two look alike. So a silent queue takes turns:
	// for drainFor its sends count for as long as they last, which lets the sink recover, and for pressFor they don't.
	drainFor, pressFor = maxTimeout, time.Minute

	// A send's timeout is twice the latency, within these bounds. The longest leaves time to report it within 30 s.
	minTimeout, maxTimeout = 3 * time.Second, 20 * time.Second
	// partsWithin bounds the timeouts of a message's parts together, since a sink keeps the first for a minute.
	partsWithin = 45 * time.Second
	// maxPatient sends at a time get the longest timeout. Otherwise a slow sink's latency would never be learnt.
	maxPatient = 8

	// overloadPause is the least that follows a 429 or a 503, which come too fast for the window alone to slow anything.
	overloadPause = 250 * time.Millisecond
	maxRetryAfter = time.Minute
)

// maxInFlight bounds each queue, however wide the window is. Patient sends come on top.
var maxInFlight = [queueCount]int{changeQueue: 128, listingQueue: 1, notificationQueue: 16, retryQueue: 16, resyncQueue: 48}

// window adapts concurrency and timeouts to what the sink bears, as TCP's congestion window does.
//
// Its size grows with deliveries while messages wait, and halves at a timeout or an overload. Its latency sets each
// send's timeout, and how long the send counts against the size. An overload also pauses all queues. Whatever it has
// learnt, no queue has more in flight than maxInFlight, beside the patient sends.
type window struct {
	// size is how many sends of each queue may count at once.
	size float64
	// latency rises with a slow delivery at once, and falls by a quarter of the time that passes.
	latency time.Duration
	// inFlight is in the order of sending.
	inFlight    []*Message
	pausedUntil time.Time
	// silentSince is each queue's first send since it last had a delivery.
	silentSince [queueCount]time.Time

	filledAt, deliveredAt time.Time
}

// admit reports whether a queue may send another message now.
func (w *window) admit(now time.Time, id queueID) bool {
	if now.Sub(w.filledAt) > unusedFor {
		w.size = minWindow
	}
	var ordinary, counted int
	for _, m := range w.inFlight {
		if m.queue == id && !m.patient {
			ordinary++
		}
		if m.queue == id && now.Before(w.countsUntil(m)) {
			counted++
		}
	}
	size := int(w.size)
	if id == changeQueue {
		size = max(size, minChangeWindow)
	}
	if counted >= size || ordinary >= maxInFlight[id] {
		w.filledAt = now
		return false
	}
	return !now.Before(w.pausedUntil)
}

func (w *window) countsUntil(m *Message) time.Time {
	counted := max(2*w.latency, minCounted)
	if m.queue == changeQueue {
		counted = min(counted, maxChangeCounted)
	} else if since := w.silentSince[m.queue]; !since.IsZero() && !w.deliveredAt.After(m.sentAt) {
		counted = max(counted, drainFor-m.sentAt.Sub(since)%(drainFor+pressFor))
	}
	return m.sentAt.Add(counted)
}

// opensAt tells when time alone may next make room for a queue that wasn't admitted.
func (w *window) opensAt(now time.Time, id queueID) time.Time {
	if now.Before(w.pausedUntil) {
		return w.pausedUntil
	}
	var first time.Time
	for _, m := range w.inFlight {
		until := w.countsUntil(m)
		if m.queue == id && now.Before(until) {
			first = clock.Earliest(first, until)
		}
	}
	return first
}

// start gives a message its timeout, and counts it.
func (w *window) start(now time.Time, m *Message) {
	patient := 0
	for _, other := range w.inFlight {
		if other.patient {
			patient++
		}
	}
	m.sentAt = now
	m.timeout = min(max(2*w.latency, minTimeout), maxTimeout)
	m.patient = patient < maxPatient && m.canWait()
	if m.patient {
		m.timeout = maxTimeout
	}
	if w.silentSince[m.queue].IsZero() {
		w.silentSince[m.queue] = now
	}
	w.inFlight = append(w.inFlight, m)
}

// finish learns from a result. Backlog means that more of the message's queue waits: only then has the window been tried.
func (w *window) finish(now time.Time, m *Message, result Result, backlog bool) {
	w.inFlight = slices.DeleteFunc(w.inFlight, func(other *Message) bool { return other == m })
	switch result.Outcome {
	case Delivered:
		took := min(now.Sub(m.sentAt), maxTimeout)
		if backlog {
			w.size = min(max(w.size+w.growth(m, took), minWindow), maxWindow)
		}
		w.latency = max(took, w.latency-now.Sub(w.deliveredAt)/4)
		w.deliveredAt = now
		w.silentSince[m.queue] = time.Time{}
	case TimedOut:
		w.size = max(w.size/2, minWindow)
		if m.timeout == maxTimeout && w.deliveredAt.Before(m.sentAt) {
			w.latency = 0 // The sink isn't slow but hangs, and to wait for it would only starve the resyncs.
		}
	case Overloaded:
		w.size = max(w.size/2, minWindow)
		pause := min(max(result.RetryAfter, overloadPause), maxRetryAfter)
		w.pausedUntil = clock.Latest(w.pausedUntil, now.Add(pause))
	}
}

// growth is what a delivery adds to the window.
func (w *window) growth(m *Message, took time.Duration) float64 {
	isStuck := func(other *Message) bool {
		return other.queue == m.queue && m.sentAt.Sub(other.sentAt) > max(took, minCounted)
	}
	switch {
	case took > max(w.latency, minTimeout):
		return -1 // A latency that is high and rising shows a queue at the sink.
	case slices.ContainsFunc(w.inFlight, isStuck):
		return 0
	case took < w.latency && w.latency > minCounted:
		// A fast delivery over an open connection says little of what a new one costs.
		return float64(took) / float64(w.latency)
	}
	return 1
}
