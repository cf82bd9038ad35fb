package history

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"
)

const period = 100 * time.Millisecond

// Recorder tells of updates at a bounded rate, and makes nobody wait for that.
type Recorder struct {
	mu      sync.Mutex
	lines   lineQueue
	notices noticeQueue
	paused  bool
}

// NewRecorder makes one, which needs Run.
func NewRecorder() *Recorder { return &Recorder{notices: newNoticeQueue()} }

// SetPaused marks the lines from here on as waiting, and delays the notices, since the mesh has yet to change.
func (r *Recorder) SetPaused(paused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paused = paused
}

// Add takes updates that have just been made.
func (r *Recorder) Add(updates []Update) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	for _, update := range updates {
		r.lines.add(now, update, r.paused)
		r.notices.add(now, update, r.paused)
	}
}

// Run logs the changes and calls tell with the notices, until the context ends. It then counts the lines that are left as left out.
func (r *Recorder) Run(ctx context.Context, tell func(Notice)) {
	leftOutMetric.Add(ctx, 0) // Or a rate would miss its first rise.
	wait.Until(func() { r.flush(ctx, tell, false) }, period, ctx.Done())
	r.flush(ctx, tell, true)
}

func (r *Recorder) flush(ctx context.Context, tell func(Notice), isLast bool) {
	r.mu.Lock()
	now := time.Now()
	gatherFor := leftOutPeriod
	lines := r.lines.take(linesPerPeriod)
	if isLast {
		for _, l := range r.lines.take(int(priorities) * queueLength) {
			r.lines.leaveOut(now, l.service)
		}
		gatherFor = 0
	}
	leftOut := r.lines.takeLeftOut(now, gatherFor)
	var notices []Notice
	if !r.paused {
		notices = r.notices.take(now)
	}
	dropped := r.notices.dropped
	r.notices.dropped = 0
	r.mu.Unlock()

	if dropped > 0 {
		logging.FromContext(ctx).Warnw("Too many hosts changed for each to get an Event", "dropped", dropped)
	}
	logLines(ctx, lines, leftOut)
	for _, notice := range notices {
		tell(notice)
	}
}
