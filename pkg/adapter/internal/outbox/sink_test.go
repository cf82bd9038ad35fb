package outbox

import (
	"errors"
	"slices"
	"time"
)

var (
	errSink = errors.New("the sink fails")

	delivered  = Result{}
	failed     = Result{Outcome: Failed, Err: errSink}
	refused    = Result{Outcome: Refused, Err: errSink}
	timedOut   = Result{Outcome: TimedOut, Err: errSink}
	overloaded = Result{Outcome: Overloaded, Err: errSink}
)

// sink tells how long it takes over a message, and what it then answers.
type sink func(*Message) (time.Duration, Result)

func answers(after time.Duration, result Result) sink {
	return func(*Message) (time.Duration, Result) { return after, result }
}

var (
	fast  = answers(2*time.Millisecond, delivered)
	hangs = answers(time.Hour, delivered)
)

// except treats one subject's events in another way. The listings have the empty subject.
func (s sink) except(subject string, other sink) sink {
	return func(m *Message) (time.Duration, Result) {
		if m.Envelope.Subject == subject {
			return other(m)
		}
		return s(m)
	}
}

// attempt is one send to a sink.
type attempt struct {
	message            *Message
	eventType, subject string
	began, ends        time.Time
	result             Result
}

// play sends to a sink for a while, and gives the sends that began. What is under way at the end stays so.
func (f *fixture) play(span time.Duration, to sink) (all []attempt) {
	for end := f.now.Add(span); ; {
		for _, message := range f.take() {
			took, result := to(message)
			if took > message.Timeout(1) {
				took, result = message.Timeout(1), timedOut
			}
			a := attempt{message, message.Envelope.Type, message.Envelope.Subject, f.now, f.now.Add(took), result}
			all, f.underWay = append(all, a), append(f.underWay, a)
		}
		f.mostUnderWay = max(f.mostUnderWay, len(f.underWay))
		slices.SortStableFunc(f.underWay, func(a, b attempt) int { return a.ends.Compare(b.ends) })
		at, due := f.NextAt(f.now)
		switch {
		case len(f.underWay) > 0 && !f.underWay[0].ends.After(end) && (!due || !f.underWay[0].ends.After(at)):
			f.now = f.underWay[0].ends
			f.Done(f.now, f.underWay[0].message, f.underWay[0].result)
			f.underWay = f.underWay[1:]
		case due && !at.After(end):
			f.now = at
		default:
			f.now = end
			return all
		}
	}
}

// playUntil gives how long it took for something to hold, or more than the limit.
func (f *fixture) playUntil(limit time.Duration, to sink, holds func() bool) time.Duration {
	began := f.now
	for !holds() && f.now.Sub(began) <= limit {
		f.play(100*time.Millisecond, to)
	}
	return f.now.Sub(began)
}

// settled gives an outbox that is past its early rounds.
func settled(services int) *fixture {
	f := newFixture(services)
	f.play(90*time.Second, fast)
	return f
}

func ofType(eventType string, all []attempt) []attempt {
	return slices.DeleteFunc(slices.Clone(all), func(a attempt) bool { return a.eventType != eventType })
}

// firstDeliveries gives the time at which each service first got through.
func firstDeliveries(all []attempt) map[string]time.Time {
	first := map[string]time.Time{}
	for _, a := range all {
		if at, seen := first[a.subject]; a.subject != "" && a.result.Outcome == Delivered && (!seen || a.ends.Before(at)) {
			first[a.subject] = a.ends
		}
	}
	return first
}
