package kubernetes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// server answers in 10 ms, except for the writes that hang until they time out.
type server struct {
	*fixture
	hangs    func(Write) bool
	open     []answer
	requests int
	landed   map[string]time.Time
}

type answer struct {
	write Write
	at    time.Time
	hung  bool
}

func newServer(t *testing.T) *server {
	return &server{fixture: newFixture(t), hangs: func(Write) bool { return false }, landed: map[string]time.Time{}}
}

// set gives a service so many entries, named after it.
func (s *server) set(service string, count int, address string) {
	var objects []output.Object
	for i := range count {
		e := entry(fmt.Sprint(service, "-", i), address)
		e.Annotations[translate.AnnotationService] = service
		objects = append(objects, e)
	}
	s.give(service, objects...)
}

// setInline gives a service one host, which lists so many endpoints.
func (s *server) setInline(service string, count int, address string) {
	h := host(service)
	for i := range count {
		h.Spec.Endpoints = append(h.Spec.Endpoints, &networking.WorkloadEntry{Address: fmt.Sprint(address, ".", i)})
	}
	s.give(service, h)
}

func (s *server) pass(span time.Duration) {
	for end := s.now.Add(span); s.now.Before(end); {
		s.ask()
		s.now = s.now.Add(10 * time.Millisecond)
		s.open = slices.DeleteFunc(s.open, func(a answer) bool {
			if s.now.Before(a.at) {
				return false
			}
			if a.hung {
				s.Done(a.write, nil, context.DeadlineExceeded)
			} else {
				s.answer(a.write)
				s.landed[a.write.Key.Name] = s.now
			}
			return true
		})
	}
}

func (s *server) ask() {
	for _, write := range s.take() {
		a := answer{write: write, at: s.now, hung: s.hangs(write)}
		s.requests++
		if a.hung {
			a.at = s.now.Add(writeTimeout)
		}
		s.open = append(s.open, a)
	}
}

func (s *server) named(reason string) (services []string) {
	for _, p := range s.Problems() {
		if p.Reason == reason {
			services = append(services, p.Service)
		}
	}
	slices.Sort(services)
	return services
}

func isStuck(w Write) bool { return strings.HasPrefix(w.Key.Name, "stuck") && w.Verb != Delete }

func TestHangingServicesDelayNoOther(t *testing.T) {
	for _, test := range []struct {
		services, entries int
		every             time.Duration
	}{{1, 10, 2010 * time.Millisecond}, {1, 200, 2010 * time.Millisecond}, {2, 200, 2010 * time.Millisecond}, {2, 10, 41 * time.Second}} {
		t.Run(fmt.Sprintf("%d of %d entries, a change every %s", test.services, test.entries, test.every), func(t *testing.T) {
			s := newServer(t)
			s.hangs = isStuck
			var stuck []string
			for i := range test.services {
				stuck = append(stuck, fmt.Sprint("stuck", i))
				s.set(stuck[i], test.entries, "1")
			}
			var worst time.Duration
			for began := s.now; s.now.Sub(began) < 5*time.Minute; {
				changed, other := s.now, fmt.Sprint("other", s.now.Unix())
				s.set(other, 1, "1")
				s.pass(test.every)
				for s.landed[other+"-0"].IsZero() && s.now.Sub(changed) < time.Minute {
					s.pass(time.Second)
				}
				if s.landed[other+"-0"].IsZero() {
					t.Fatal("a change has waited for a minute")
				}
				worst = max(worst, s.landed[other+"-0"].Sub(changed))
				if named := s.named(problem.WriteFailed); s.now.Sub(began) > 15*time.Second && !slices.Equal(named, stuck) || s.outage() != "" {
					t.Errorf("after %s the problems name %v, and the outage is %v", s.now.Sub(began), named, s.outage())
					break
				}
			}
			if t.Logf("the longest wait was %s, among %d requests", worst, s.requests); worst > 2*time.Second {
				t.Errorf("a change waited for %s", worst)
			}
			s.hangs = func(Write) bool { return false }
			if s.pass(30 * time.Second); s.Pending() != 0 || s.Problems() != nil {
				t.Errorf("afterwards %d writes are pending, and the problems are %v", s.Pending(), s.Problems())
			}
		})
	}
}

func TestHangingEntriesKeepNoDeadOneRouted(t *testing.T) {
	s := newServer(t)
	dead := entry("dead", "1")
	dead.Annotations[translate.AnnotationService] = "stuck"
	s.see(dead)
	s.hangs = isStuck
	s.set("stuck", 200, "1")
	if s.pass(15 * time.Second); s.landed["dead"].IsZero() {
		t.Error("the delete still waits")
	}
}

func TestEntryThatAFinalizerKeepsIsReported(t *testing.T) {
	s, kept := newServer(t), entry("kept", "1")
	kept.DeletionTimestamp, kept.Finalizers = &metav1.Time{Time: s.now}, []string{"example.com/backup"}
	s.see(kept)
	if s.pass(5 * time.Second); s.Problems() != nil {
		t.Errorf("the finalizer has had no time, and the problems are %v", s.Problems())
	}
	if s.pass(10 * time.Second); !strings.Contains(fmt.Sprint(s.Problems()), "example.com/backup") {
		t.Errorf("the problems are %v, want one that names the finalizer", s.Problems())
	}
}

func TestChangingServiceStaysNamed(t *testing.T) {
	s := newServer(t)
	s.hangs = isStuck
	for i := range 60 {
		s.setInline("stuck", 1, fmt.Sprint(i))
		if s.pass(time.Second); i > 12 && len(s.named(problem.WriteFailed)) != 1 {
			t.Fatalf("after %d s the problems are %v", i, s.Problems())
		}
	}
}

func TestOutageCostsFewRequests(t *testing.T) {
	for _, hangs := range []bool{false, true} {
		s := newServer(t)
		s.admit, s.hangs = func(Write) error { return errDown }, func(Write) bool { return hangs }
		for i := range 1000 {
			s.set(fmt.Sprint(i), 2, "1")
		}
		s.pass(time.Minute)
		// The pacer lets a turn begin while fewer than maxWrites count as under way.
		if most := int(time.Minute/stall) * (maxWrites + 1); s.requests == 0 || s.requests > most || s.outage() == "" {
			t.Errorf("hangs %t: %d requests in a minute, want up to %d; the outage is %q", hangs, s.requests, most, s.outage())
		}
		s.admit, s.hangs = func(Write) error { return nil }, func(Write) bool { return false }
		if s.pass(15 * time.Second); s.Pending() != 0 || s.outage() != "" || s.Problems() != nil {
			t.Errorf("hangs %t: afterwards %d writes are pending, and the outage is %v", hangs, s.Pending(), s.outage())
		}
	}
}

func TestRefusalsThatStopTheSink(t *testing.T) {
	for _, test := range []struct {
		name    string
		change  func(*server)
		stopped bool
	}{
		{"five dead entries", func(s *server) { s.set("web", 1, "1") }, true},
		{"five dead inline endpoints", func(s *server) { s.setInline("db", 1, "1") }, true},
		{"replaced inline endpoints", func(s *server) { s.setInline("db", 6, "2") }, true},
		{"three new services", func(s *server) { s.set("a", 1, "1"); s.set("b", 1, "1"); s.set("c", 1, "1") }, true},
		{"one new service", func(s *server) { s.set("a", 50, "1") }, false},
		{"one service's new entries", func(s *server) { s.set("web", 9, "1") }, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newServer(t)
			s.set("web", 6, "1")
			s.setInline("db", 6, "1")
			s.pass(time.Second)
			s.admit = func(Write) error { return errRefused }
			test.change(s)
			s.pass(15 * time.Second)
			for range 60 {
				if got := s.outage(); (got != "") != test.stopped || got != "" && !strings.Contains(got, "the webhook says no") {
					t.Fatalf("the outage is %q, want one: %t", got, test.stopped)
				}
				s.pass(time.Second)
			}
			if len(s.named(problem.WriteRefused)) == 0 {
				t.Error("no problem names a service")
			}
			s.admit = func(Write) error { return nil }
			if s.pass(20 * time.Second); s.outage() != "" || s.Pending() != 0 {
				t.Errorf("afterwards the outage is %v, and %d writes are pending", s.outage(), s.Pending())
			}
		})
	}
}

func TestOneRefusedServiceMakesNoConditionFlap(t *testing.T) {
	s := newServer(t)
	s.setInline("db", 1, "first")
	s.pass(time.Second)
	s.admit = func(w Write) error { return map[string]error{"db": errRefused}[w.Key.Name] }
	for i := range 600 {
		if i%7 == 0 {
			s.setInline("db", 1, fmt.Sprint(i))
		}
		if i%60 == 5 {
			s.set("web", 1, fmt.Sprint(i))
		}
		if s.pass(time.Second); s.outage() != "" || len(s.named(problem.WriteRefused)) != 1 {
			t.Fatalf("after %d s the outage is %v, and the problems are %v", i, s.outage(), s.Problems())
		}
	}
}

// replace gives a service so many entries in place of those that it has, and gives the fewest that it has from then on.
func (s *server) replace(count int, admit func(Write) error) (fewest func() int) {
	s.set("web", count, "1")
	s.pass(2 * time.Second)
	there, least := count, count
	s.admit = func(write Write) error {
		err := admit(write)
		if err == nil {
			there += map[Verb]int{Create: 1, Delete: -1}[write.Verb]
			least = min(least, there)
		}
		return err
	}
	var objects []output.Object
	for i := range count {
		objects = append(objects, entry(fmt.Sprint("new-", i), "2"))
	}
	s.want(objects...)
	return func() int { return least }
}

func TestAnOutageOfAnyLengthCostsAtMostOneOldEntry(t *testing.T) {
	for failing := range 60 {
		s := newServer(t)
		requests := 0
		fewest := s.replace(40, func(Write) error {
			requests++
			return map[bool]error{true: errDown}[requests <= failing]
		})
		s.pass(10 * time.Minute)
		if fewest() < 39 || s.Pending() != 0 {
			t.Errorf("with %d requests that fail, the service fell to %d of 40 entries, and %d writes are pending", failing, fewest(), s.Pending())
		}
	}
}

func TestOneEntryThatGetsNoAnswerDelaysNoOther(t *testing.T) {
	s := newServer(t)
	s.replace(500, func(write Write) error { return map[string]error{"new-0": errDown}[write.Key.Name] })
	s.pass(5 * time.Second)
	if s.Pending() != 1 {
		t.Errorf("%d writes are pending, want only the one that fails", s.Pending())
	}
}

func TestHangingEntriesKeepManyDeadOnesForTwoTimeoutsAtMost(t *testing.T) {
	s := newServer(t)
	fewest := s.replace(100, func(Write) error { return nil })
	s.hangs = func(write Write) bool { return write.Verb == Create }
	s.pass(2*writeTimeout + 2*time.Second)
	if fewest() > 0 {
		t.Errorf("%d dead entries are left", fewest())
	}
}

func TestServicesThatGetNoAnswersStarveNoOther(t *testing.T) {
	s := newServer(t)
	s.set("web", 1, "1")
	s.admit = func(write Write) error { return map[bool]error{true: errDown}[isStuck(write)] }
	for i := range 400 {
		s.set(fmt.Sprint("stuck", i), 1, "1")
	}
	s.pass(time.Minute)
	changed := s.now
	s.set("web", 1, "2")
	s.set("new", 1, "1")
	s.pass(30 * time.Second)
	if live := s.landed["web-0"].Sub(changed); live < 0 || live > 2*time.Second || s.landed["new-0"].IsZero() {
		t.Errorf("a change took %s, and a new service landed at %s", live, s.landed["new-0"])
	}
}
