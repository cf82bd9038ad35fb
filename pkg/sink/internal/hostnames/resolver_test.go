package hostnames

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// dns answers each look-up after a delay.
type dns struct {
	mu      sync.Mutex
	delay   time.Duration
	answer  []string
	err     error
	lookUps int
}

func (d *dns) set(delay time.Duration, err error, answer ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.delay = delay
	d.err = err
	d.answer = answer
}

func (d *dns) lookUp(context.Context, string, string) (addresses []netip.Addr, _ error) {
	d.mu.Lock()
	d.lookUps++
	delay := d.delay
	err := d.err
	for _, address := range d.answer {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	d.mu.Unlock()
	time.Sleep(delay)
	return addresses, err
}

func TestVerdictsFollowDNS(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		instances := []events.Instance{
			{Address: "VM.example", Node: events.Node{Address: "192.0.2.1"}},
			{Address: "vm.example", Node: events.Node{Address: "192.0.2.1"}},
			{Address: "192.0.2.2", Node: events.Node{Address: "192.0.2.2"}},
			{Address: "db.service.consul", Node: events.Node{Address: "192.0.2.2"}},
		}
		name, _ := translate.MachineNameOf(&instances[0])
		var server dns
		var changes atomic.Int32
		r := New(t.Context(), server.lookUp)
		go r.Run(t.Context(), func() sets.Set[translate.MachineName] { return sets.New(name) }, func(sets.Set[translate.MachineName]) { changes.Add(1) })
		want := func(when string, wantOwn, wantKnown bool, wantChanges int32) {
			t.Helper()
			synctest.Wait()
			if isOwn, isKnown := r.IsOwn(name); isOwn != wantOwn || isKnown != wantKnown || changes.Load() != wantChanges {
				t.Fatalf("%s: own %t, known %t, after %d changes", when, isOwn, isKnown, changes.Load())
			}
		}
		timeLearn := func() time.Duration {
			began := time.Now()
			r.Learn(instances)
			return time.Since(began)
		}

		server.set(2*time.Second, nil, "::ffff:192.0.2.1")
		if took := []time.Duration{timeLearn(), timeLearn()}; !slices.Equal(took, []time.Duration{patience, 0}) {
			t.Errorf("two events wait %v for a slow server", took)
		}
		want("before the answer", false, false, 0)
		time.Sleep(2 * time.Second)
		want("after it", true, true, 1)
		if server.lookUps != 1 {
			t.Errorf("there were %d look-ups of one name", server.lookUps)
		}
		for _, step := range []struct {
			when    string
			err     error
			answer  []string
			isOwn   bool
			changes int32
		}{
			{"the server fails", &net.DNSError{IsTemporary: true}, nil, true, 1},
			{"it leads elsewhere too", nil, []string{"192.0.2.1", "192.0.2.9"}, false, 2},
			{"it is the machine's again", nil, []string{"192.0.2.1"}, true, 3},
			{"it is gone", &net.DNSError{IsNotFound: true}, nil, false, 4},
		} {
			server.set(0, step.err, step.answer...)
			time.Sleep(refreshPeriod)
			want(step.when, step.isOwn, true, step.changes)
		}
	})
}
