package step

import (
	"maps"
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// labelsOf reads key=value pairs, where own/ stands for the sink's domain.
func labelsOf(text string) map[string]string {
	labels := map[string]string{}
	for _, pair := range strings.Fields(text) {
		key, value, _ := strings.Cut(pair, "=")
		labels[strings.Replace(key, "own/", translate.Domain+"/", 1)] = value
	}
	return labels
}

func entry(name, labels string) *output.Packed {
	return output.Pack(&istio.WorkloadEntry{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: networking.WorkloadEntry{Labels: labelsOf(labels)}})
}

func selecting(name, selector string) *output.Packed {
	return output.Pack(&istio.ServiceEntry{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       networking.ServiceEntry{WorkloadSelector: &networking.WorkloadSelector{Labels: labelsOf(selector)}},
	})
}

func listing(name string, entries ...string) *output.Packed {
	host := &istio.ServiceEntry{ObjectMeta: metav1.ObjectMeta{Name: name}}
	for _, entry := range entries {
		host.Spec.Endpoints = append(host.Spec.Endpoints, &networking.WorkloadEntry{Labels: labelsOf("own/entry=" + entry)})
	}
	return output.Pack(host)
}

func in(namespace string, objects ...*output.Packed) (moved []*output.Packed) {
	for _, packed := range objects {
		object := packed.Unpack()
		object.SetNamespace(namespace)
		moved = append(moved, output.Pack(object))
	}
	return moved
}

type objects = []*output.Packed

// rig is an output that takes every change at once, but for those that it refuses.
type rig struct {
	now     time.Time
	written Written
	refuses func(Change) bool
}

func newRig(have objects) *rig {
	r := &rig{now: time.Unix(1e9, 0), written: Written{Records: map[output.Key]*Record{}}, refuses: func(Change) bool { return false }}
	for _, object := range have {
		r.record(object.Key).Set(r.now.Add(-time.Hour), object)
	}
	return r
}

func (r *rig) record(key output.Key) *Record {
	if r.written.Records[key] == nil {
		r.written.Records[key] = &Record{}
	}
	return r.written.Records[key]
}

// run gives the steps, with bars between them. A change is +key or -key, and a wait is its length.
func (r *rig) run(wanted output.Wanted, afterChange func()) string {
	var steps []string
	for range 100 {
		next := Next(r.now, r.written, wanted)
		if len(next.Changes) == 0 && next.Again.IsZero() {
			break
		}
		if len(next.Changes) == 0 {
			steps = append(steps, next.Again.Sub(r.now).String())
			r.now = next.Again
			continue
		}
		var names []string
		for _, change := range next.Changes {
			sign := map[bool]string{true: "-", false: "+"}[change.Object == nil]
			names = append(names, sign+path.Join(change.Key.Namespace, change.Key.Name))
			if r.refuses(change) {
				r.record(change.Key).Failed = &Failure{Digest: change.Digest(), Refused: true}
			} else {
				r.record(change.Key).Set(r.now, change.Object)
				afterChange()
			}
		}
		steps = append(steps, strings.Join(names, " "))
	}
	return strings.Join(steps, " | ")
}

// routed names the endpoints of a host. istiod may know the host as it is, or as it was a moment ago.
func (r *rig) routed(host *output.Packed) sets.Set[string] {
	unpacked := translate.Host{Entry: host.Host()}
	names := unpacked.Listed()
	for key, record := range r.written.Records {
		if !key.IsHost() && record.exists() && key.Namespace == host.Key.Namespace && host.Labels != 0 && unpacked.Routes(record.Object.Entry()) {
			names.Insert(key.Name)
		}
	}
	return names
}

func TestSteps(t *testing.T) {
	const web = "own/backend=web"
	a, b, host := entry("a", web), entry("b", web), selecting("h", web)
	for name, test := range map[string]struct {
		have, want objects
		refused    string
		steps      string
	}{
		"a new service":                       {want: objects{host, a, b}, steps: "+a +b | +h"},
		"no change":                           {have: objects{host, a}, want: objects{host, a}},
		"a replacement":                       {have: objects{host, a}, want: objects{host, b}, steps: "+b | -a"},
		"a refused entry keeps no dead one":   {have: objects{host, a}, want: objects{host, b}, refused: "b", steps: "+b | -a"},
		"a new host doesn't appear empty":     {want: objects{host, a}, refused: "a", steps: "+a"},
		"a new host with some of its entries": {want: objects{host, a, b}, refused: "a", steps: "+a +b | +h"},
		"the end of a service":                {have: objects{host, a}, steps: "-h | -a | 1s"},
		"to a list":                           {have: objects{host, a, b}, want: objects{listing("h", "a")}, steps: "+h | -b | 1s | -a"},
		"a refused list":                      {have: objects{host, a, b}, want: objects{listing("h", "a")}, refused: "h", steps: "+h | -b"},
		"from a list":                         {have: objects{listing("h", "a")}, want: objects{host, a}, steps: "+a | 1s | +h | 1s"},
		"from a list, with a refused entry":   {have: objects{listing("h", "a")}, want: objects{host, a, b}, refused: "a", steps: "+a +b"},
		"from a list, with a dead entry left": {have: objects{listing("h", "a"), a, b}, want: objects{host, a}, steps: "-b | +h | 1s"},
		"from a list of the dead":             {have: objects{listing("h", "a")}, want: objects{host, b}, steps: "+b | +h | 1s"},
		"a selector that needs more": {
			have: objects{host, a}, want: objects{selecting("h", "app=x"), entry("a", web+" app=x")}, steps: "+a | 1s | +h | 1s",
		},
		"a selector that needs less": {
			have: objects{selecting("h", "app=x"), entry("a", web+" app=x")}, want: objects{host, a}, steps: "+h | 1s | +a",
		},
		"selectors that clash": {
			have: objects{selecting("h", "app=x"), entry("a", "app=x")}, want: objects{selecting("h", "app=y"), entry("a", "app=y")},
			steps: "+a | 1s | +h | 1s | +a | 1s | +h | 1s | +a",
		},
		"a selector that was edited by hand": {have: objects{selecting("h", "app=wrong"), a}, want: objects{host, a}, steps: "+h | 1s"},
		"a selector that must let the replacement in": {
			have: objects{selecting("h", web+" own/port=true"), entry("a", web+" own/port=true")}, want: objects{host, b}, steps: "+b | +h | -a | 1s",
		},
	} {
		r := newRig(test.have)
		r.refuses = func(change Change) bool { return change.Key.Name == test.refused }
		if got := r.run(output.Wanted{Objects: test.want}, func() {}); got != test.steps {
			t.Errorf("%s: the steps are %q, want %q", name, got, test.steps)
		}
	}
}

func TestStepsOfAMove(t *testing.T) {
	service := objects{entry("a", "own/backend=web"), selecting("h", "own/backend=web")}
	for name, test := range map[string]struct {
		stays   bool
		refused string
		steps   string
	}{
		"a move":                {steps: "+new/a | 1s | +new/h | 1s | +old/h | 1s | 10s | -old/h | 1s | -old/a"},
		"a refused entry":       {refused: "a", steps: "+new/a"},
		"a refused host":        {refused: "h", steps: "+new/a | 1s | +new/h"},
		"a namespace is unread": {stays: true, steps: "+new/a"},
	} {
		r := newRig(in("old", service...))
		r.refuses = func(change Change) bool { return change.Key.Name == test.refused }
		wanted := output.Wanted{Objects: in("new", service...), StandIns: []output.StandIn{{Namespace: "old", Objects: in("old", service...), Stays: test.stays}}}
		if got := r.run(wanted, func() {}); got != test.steps {
			t.Errorf("%s: the steps are %q, want %q", name, got, test.steps)
		}
	}
}

func TestAnOldHostIsRepairedWhileItsMoveIsRefused(t *testing.T) {
	service := objects{entry("a", "own/backend=web"), selecting("h", "own/backend=web")}
	r := newRig(in("old", service[0]))
	r.refuses = func(change Change) bool { return change.Key.Namespace == "new" }
	wanted := output.Wanted{Objects: in("new", service...), StandIns: []output.StandIn{{Namespace: "old", Objects: in("old", service...)}}}
	if got, want := r.run(wanted, func() {}), "+new/a | +old/h"; got != want {
		t.Errorf("the steps are %q, want %q", got, want)
	}
}

func TestNoChangeTakesAnEndpointThatIsStillWanted(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func() (state objects, names sets.Set[string]) {
			names = sets.New[string]()
			selector := []string{"own/backend=web", "app=x", "app=y", "app=x tier=1", "name=z"}[random.IntN(5)]
			for _, name := range []string{"a", "b", "c"} {
				if random.IntN(4) > 0 {
					names.Insert(name)
					state = append(state, entry(name, "own/backend=web "+selector))
				}
			}
			if random.IntN(3) == 0 {
				return objects{listing("h", sets.List(names)...)}, names
			}
			return append(state, selecting("h", selector)), names
		}
		have, before := draw()
		want, after := draw()
		r := newRig(have)
		refusals := random.IntN(3)
		r.refuses = func(Change) bool { return refusals > 0 && random.IntN(6) == 0 }
		check := func() {
			for _, host := range r.record(output.Key{Kind: output.ServiceEntry, Name: "h"}).possible(r.now) {
				if lost := before.Intersection(after).Difference(r.routed(host)); lost.Len() > 0 {
					t.Fatalf("seed %d: the host %v lacks %v", seed, &host.Host().Spec, sets.List(lost))
				}
			}
		}
		r.run(output.Wanted{Objects: want}, check)

		refusals = 0
		for _, record := range r.written.Records {
			record.Failed = nil
		}
		r.run(output.Wanted{Objects: want}, check)
		maps.DeleteFunc(r.written.Records, func(_ output.Key, record *Record) bool { return record.Expire(r.now) })
		if len(r.written.Records) != len(want) || !every(want, func(object *output.Packed) bool { return r.written.Records[object.Key].has(object) }) {
			t.Fatalf("seed %d: it has not reached what is wanted", seed)
		}
	}
}
