package adapter

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/delivery"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// sending is an adapter that is told of services by the test, and watches no Consul.
type sending struct {
	*Adapter
	t    *testing.T
	logs *observer.ObservedLogs
}

func startSending(t *testing.T, services int, send func(context.Context, event.Event) error) *sending {
	a, err := New(Config{Source: "/test", Send: send})
	if err != nil {
		t.Fatal(err)
	}
	core, logs := observer.New(zap.InfoLevel)
	s, names := &sending{Adapter: a, t: t, logs: logs}, sets.New[string]()
	for i := range services {
		names.Insert(fmt.Sprint("s", i))
	}
	a.sender.List(names, time.Now())
	for name := range names {
		s.set(name, "a")
	}
	var running sync.WaitGroup
	running.Go(func() { a.lead(logging.WithLogger(t.Context(), zap.New(core).Sugar())) })
	t.Cleanup(running.Wait)
	return s
}

func (s *sending) set(service, id string) {
	s.sender.Observe(service, outbox.State{Instances: []events.Instance{{ID: id, Health: events.Passing}}})
}

func (s *sending) waitFor(what string, holds func() bool) {
	s.t.Helper()
	if err := wait.PollUntilContextTimeout(s.t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }); err != nil {
		s.t.Fatalf("waiting for %s: %v; the report is %+v", what, err, s.report())
	}
}

var environment sync.Mutex

// senderTo posts to a sink on loopback.
func senderTo(t *testing.T, sink http.HandlerFunc) func(context.Context, event.Event) error {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err == nil {
			sink(w, r)
		}
	}))
	t.Cleanup(server.Close)
	environment.Lock() // Parallel tests can't use t.Setenv.
	defer environment.Unlock()
	defer os.Unsetenv(program.EnvSink)
	if err := os.Setenv(program.EnvSink, server.URL); err != nil {
		t.Fatal(err)
	}
	sender, err := delivery.FromEnv()
	if err != nil {
		t.Fatal(err)
	}
	return sender.Send
}

func TestRefusedServiceIsAProblem(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	s := startSending(t, 5, senderTo(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Ce-Subject") == "s3" && !mended.Load() {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
	}))
	s.waitFor("a problem", func() bool { return len(s.Status().Problems) > 0 })
	want := problem.New("s3", problem.Undeliverable, "its events can't be delivered: the destination answers 413 Request Entity Too Large")
	if report := s.report(); len(report.Totals.Problems) != 1 || report.Totals.Problems[0] != want || !strings.Contains(report.Delivery.Message, `"s3"`) {
		t.Errorf("the report is %+v, want %+v and a condition", report, want)
	}
	mended.Store(true)
	s.set("s3", "b")
	s.waitFor("its end", func() bool { return len(s.Status().Problems) == 0 && s.report().Delivery.Reason == "" })
}

func TestSinkThatIsSlowerThanTheFirstTimeout(t *testing.T) {
	t.Parallel()
	var changeDelivered atomic.Bool
	send := senderTo(t, func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(3200 * time.Millisecond):
		case <-r.Context().Done():
		}
	})
	s := startSending(t, 1, func(ctx context.Context, e event.Event) error {
		err := send(ctx, e)
		changeDelivered.CompareAndSwap(false, err == nil && e.Subject() == "web" && e.Type() == events.TypeServiceRegistered)
		return err
	})
	s.set("web", "a")
	s.waitFor("the change to be delivered", changeDelivered.Load)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var tries []time.Time
	s := startSending(t, 0, senderTo(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Header.Get("Ce-Type") != events.TypeServiceRegistered {
			return
		}
		if tries = append(tries, time.Now()); len(tries) == 1 {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	s.set("web", "a")
	s.waitFor("the retry", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(tries) == 2
	})
	if waited := tries[1].Sub(tries[0]); waited < 2*time.Second {
		t.Errorf("the retry came after %s, want 2 s", waited)
	}
}

func TestEachFaultIsShownAndLoggedOnce(t *testing.T) {
	isListing := func(e event.Event) bool { return e.Type() == events.TypeCatalogListed }
	for name, c := range map[string]struct {
		fails           func(event.Event) bool
		message, logged string
	}{
		"all": {
			func(event.Event) bool { return true },
			`the destination answers 500 Internal Server Error (services: "s0", "s1", "s10", and more)`, "Events are failing; Events are delivered again",
		},
		"a service": {
			func(e event.Event) bool { return e.Subject() == "s7" },
			`the destination answers 500 Internal Server Error (services: "s7")`,
			"Some services' events are failing; A service has a problem; Events are delivered again; A service's problem has ended",
		},
		"listings": {isListing, "catalog.listed events can't be delivered: the destination answers 500 Internal Server Error", "Listings are failing; Events are delivered again"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var mended atomic.Bool
				s := startSending(t, 50, func(_ context.Context, e event.Event) error {
					if c.fails(e) && !mended.Load() {
						return &delivery.StatusError{Destination: delivery.UnnamedDestination, Code: http.StatusInternalServerError}
					}
					return nil
				})
				s.set("s7", "b")
				defer collectMetrics(t.Context(), s.Adapter)()
				for _, after := range []time.Duration{15 * time.Second, 3 * time.Minute} {
					time.Sleep(after)
					if got := s.report().Delivery; got.Reason != "DeliveryFailing" || got.Message != c.message {
						t.Errorf("the condition is %+v, want the message %s", got, c.message)
					}
				}
				during := collect(t)["eventing_consul.adapter.delivering"]
				mended.Store(true)
				time.Sleep(time.Minute + time.Second)
				if after := collect(t)["eventing_consul.adapter.delivering"]; during != 0 || after != 1 {
					t.Errorf("the metric was %d and then %d, want 0 and 1", during, after)
				}
				var logged []string
				for _, entry := range s.logs.All() {
					logged = append(logged, entry.Message)
				}
				if got, want := strings.Join(logged, "; "), c.logged; got != want {
					t.Errorf("the log says %q, want %q", got, want)
				}
			})
		})
	}
}

func TestRetryAfterStopsTheOtherParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var parts atomic.Int32
		s := startSending(t, 0, func(_ context.Context, e event.Event) error {
			if e.Subject() != "big" {
				return nil
			}
			parts.Add(1)
			return &delivery.StatusError{Destination: delivery.UnnamedDestination, Code: http.StatusServiceUnavailable, RetryAfter: 10 * time.Second}
		})
		var instances []events.Instance
		for i := range 2 * partsAtOnce {
			instances = append(instances, events.Instance{ID: fmt.Sprint(i), Tags: []string{strings.Repeat("x", 200<<10)}})
		}
		s.sender.Observe("big", outbox.State{Instances: instances})
		if time.Sleep(9 * time.Second); parts.Load() == 0 || parts.Load() > partsAtOnce {
			t.Errorf("%d parts were sent, want only those that were under way", parts.Load())
		}
	})
}
