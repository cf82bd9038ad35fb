package e2e

import (
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

func (f *fixture) waitEvent(matches ...recorder.Match) recorder.Event {
	f.t.Helper()
	return f.waitEventAt(f.events, matches...)
}

func (f *fixture) waitEventAt(received *recorder.Recorder, matches ...recorder.Match) recorder.Event {
	f.t.Helper()
	event, err := received.Wait(f.ctx(), matches...)
	f.must(err)
	return event
}

// waitListings waits for further listings, which is long enough for a wrong removal to have shown.
func (f *fixture) waitListings(count int) {
	f.t.Helper()
	for range count {
		f.waitEvent(recorder.Is("catalog.listed", ""), recorder.Since(time.Now()))
	}
}

// exposeRecorder serves a new recorder as a Service, with no Trigger.
func (f *fixture) exposeRecorder(name string) (*recorder.Recorder, string) {
	f.t.Helper()
	received := &recorder.Recorder{}
	url, err := f.stack.Proxy.Expose(f.ctx(), f.Namespace, name, received)
	f.must(err)
	return received, url
}

// recordAfterTriggerChange subscribes a new recorder. A Broker learns of Triggers in order, so once
// this one gets an event, every earlier change to a Trigger is in force.
func (f *fixture) recordAfterTriggerChange() *recorder.Recorder {
	f.t.Helper()
	after, err := f.stack.Record(f.ctx(), f.Namespace, "after")
	f.must(err)
	return after
}
