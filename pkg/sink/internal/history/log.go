package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

const (
	// linesPerPeriod stays under the 100 equal messages a second beyond which Knative's logger drops lines unseen.
	linesPerPeriod = 8
	// queueLength is about a minute of lines, and one service may have a fifth of it.
	queueLength   = 5000
	serviceShare  = 1000
	leftOutPeriod = 10 * time.Second
)

var leftOutMetric = telemetry.NewCounter("sink.unlogged_changes", "Routing changes that came too fast to be logged.")

// priority orders the lines, so that a first sync or a rollout pushes out no removal.
type priority int

const (
	ofRemovals priority = iota
	ofOthers
	ofNewServices
	priorities
)

type line struct {
	Change
	service string
	at      time.Time
	paused  bool
}

// lineQueue has the lines that wait for their turn. It is pure.
type lineQueue struct {
	waiting [priorities][]line
	shares  [priorities]map[string]int
	// leftOut counts by service the lines that had no room, since leftOutSince.
	leftOut      map[string]int
	leftOutSince time.Time
}

func (q *lineQueue) add(now time.Time, update Update, paused bool) {
	for _, change := range update.Changes {
		p := ofOthers
		if change.Kind == Removed {
			p = ofRemovals
		} else if update.IsNew {
			p = ofNewServices
		}
		if len(q.waiting[p]) >= queueLength || q.shares[p][update.Service] >= serviceShare {
			q.leaveOut(now, update.Service)
			continue
		}
		if q.shares[p] == nil {
			q.shares[p] = map[string]int{}
		}
		q.shares[p][update.Service]++
		q.waiting[p] = append(q.waiting[p], line{change, update.Service, now, paused})
	}
}

func (q *lineQueue) leaveOut(now time.Time, service string) {
	if q.leftOut == nil {
		q.leftOut = map[string]int{}
		q.leftOutSince = now
	}
	q.leftOut[service]++
}

func (q *lineQueue) take(most int) (lines []line) {
	for p := range priorities {
		count := min(most-len(lines), len(q.waiting[p]))
		for _, l := range q.waiting[p][:count] {
			q.shares[p][l.service]--
			if q.shares[p][l.service] == 0 {
				delete(q.shares[p], l.service)
			}
		}
		lines = append(lines, q.waiting[p][:count]...)
		q.waiting[p] = q.waiting[p][count:]
		if len(q.waiting[p]) == 0 {
			q.waiting[p] = nil
		}
	}
	return lines
}

// takeLeftOut gives the counts once they have gathered for so long.
func (q *lineQueue) takeLeftOut(now time.Time, after time.Duration) (leftOut map[string]int) {
	if now.Sub(q.leftOutSince) >= after {
		leftOut = q.leftOut
		q.leftOut = nil
	}
	return leftOut
}

func logLines(ctx context.Context, lines []line, leftOut map[string]int) {
	logger := logging.FromContext(ctx).Desugar()
	for _, l := range lines {
		logger.Info("Routing changed", l.fields()...)
	}
	if len(leftOut) == 0 {
		return
	}
	services := slices.SortedFunc(maps.Keys(leftOut), func(a, b string) int { return leftOut[b] - leftOut[a] })
	total := 0
	for _, count := range leftOut {
		total += count
	}
	leftOutMetric.Add(ctx, total)
	logger.Warn("Routing changes came too fast to be logged", zap.Int("changes", total), zap.Int("services", len(services)), zap.String("busiest", clip(services[0])))
}

func (l line) fields() []zap.Field {
	fields := []zap.Field{zap.String("at", l.at.UTC().Format(time.RFC3339Nano))}
	for _, field := range [][2]string{
		{"service", l.service}, {"change", l.Kind}, {"cause", l.Cause}, {"detail", l.Detail}, {"host", l.Host},
		{"instance", l.Instance}, {"node", l.Node}, {"address", l.Address}, {"source", l.Source},
	} {
		if field[1] != "" {
			fields = append(fields, zap.String(field[0], clip(field[1])))
		}
	}
	if l.paused {
		fields = append(fields, zap.Bool("paused", true))
	}
	return fields
}

func clip(text string) string { return fmt.Sprintf("%.400s", text) }
