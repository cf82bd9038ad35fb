package adapter

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// brokenConsul fails every request.
type brokenConsul struct{}

func (brokenConsul) RoundTrip(*http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	answer.WriteHeader(http.StatusInternalServerError)
	return answer.Result(), nil
}

func newCandidate(t *testing.T) *candidate {
	a, err := New(Config{Watches: sources.Watches{Consul: sources.Consul{Address: "consul.test"}}, Send: func(context.Context, event.Event) error { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	a.consul.Transport = brokenConsul{}
	return &candidate{config: a.config, consul: a.consul}
}

func TestAStandbyTakesOverWithAFailureOnlyOnceItHasLasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCandidate(t)
		ctx, stop := context.WithCancel(t.Context())
		var preparing sync.WaitGroup
		defer preparing.Wait()
		defer stop()
		var ready atomic.Bool
		preparing.Go(func() { c.prepare(ctx, nil, func() { ready.Store(true) }) })
		if time.Sleep(2 * time.Second); ready.Load() {
			t.Error("it is ready after 2 s, with nothing read")
		}
		if time.Sleep(2 * time.Second); !ready.Load() {
			t.Error("it isn't ready after 4 s, so no status would show its failure")
		}
	})
}

func TestASessionThatHasEndedReservesNoSequencesAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newCandidate(t).begin(t.Context(), nil)
		ahead := func() time.Duration {
			floor, err := events.ParseSequence(s.Annotations()[floorAnnotation])
			if err != nil {
				t.Fatal(err)
			}
			return time.Until(floor.Time())
		}
		if got := ahead(); got < 11*time.Second {
			t.Errorf("the floor is %s ahead, which a session could pass before its Lease runs out", got)
		}
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		s.Run(ctx)
		if got := ahead(); got <= 0 || got > 10*time.Millisecond {
			t.Errorf("the last floor is %s ahead", got)
		}
	})
}
