// Package watches tests each of the adapter's watches against a real Consul, with no cluster.
package watches

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig keeps an adapter's events, and checks each against its schema.
type rig struct {
	*adapterrig.Rig
	sinkDown atomic.Bool

	mu                 sync.Mutex
	delivered, refused []event.Event
	// expected counts the delivered events that expect has seen.
	expected int
}

// newRig starts a Consul. With rules it has ACLs, and the adapter a token with those rules.
func newRig(t *testing.T, rules string) *rig {
	t.Helper()
	return &rig{Rig: adapterrig.New(t, consul.Options{ACL: rules != ""}, rules)}
}

// watch is start, and then waits until everything has been read once.
func (r *rig) watch(spec string) {
	r.T.Helper()
	r.start(spec)
	r.WaitStatus("all read, with no doubt", func(s adapter.Status) bool { return !s.Starting && s.Err == nil })
}

// start starts an adapter. Services are off unless the spec says otherwise.
func (r *rig) start(spec string) {
	r.T.Helper()
	watches := sources.Watches{Services: sources.ServiceWatch{Enabled: new(false)}}
	r.Must(yaml.UnmarshalStrict([]byte(spec), &watches))
	r.StartAdapter(watches, r.receive)
}

func (r *rig) receive(_ context.Context, e event.Event) error {
	if err := errors.Join(e.Validate(), checkSchema(e.Type(), e.Data())); err != nil || len(e.Data()) > events.MaxDataBytes {
		r.T.Errorf("%s of %d bytes: %v", e.Type(), len(e.Data()), err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sinkDown.Load() {
		r.refused = append(r.refused, e)
		return errors.New("the sink is down")
	}
	r.delivered = append(r.delivered, e)
	return nil
}

// expect waits for the next events, given as "<type> <subject>" in order of sequence, and allows no others.
func (r *rig) expect(want ...string) (next []event.Event) {
	r.T.Helper()
	r.Eventually(func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if next = slices.Clone(r.delivered[r.expected:]); len(next) < len(want) {
			return fmt.Errorf("got %q, want %q", summarize(next), want)
		}
		return nil
	})
	r.expected += len(next)
	slices.SortFunc(next, func(a, b event.Event) int { return strings.Compare(a.ID(), b.ID()) })
	if diff := cmp.Diff(want, summarize(next)); diff != "" {
		r.T.Fatalf("events (-want +got):\n%s", diff)
	}
	return next
}

func summarize(all []event.Event) (lines []string) {
	for _, e := range all {
		lines = append(lines, strings.TrimPrefix(e.Type(), events.TypePrefix)+" "+e.Subject())
	}
	return lines
}

// expectData waits for one event, and compares its data.
func expectData[T any](r *rig, summary string, want T, options ...cmp.Option) event.Event {
	r.T.Helper()
	e := r.expect(summary)[0]
	var got T
	r.Must(json.Unmarshal(e.Data(), &got))
	if diff := cmp.Diff(want, got, options...); diff != "" {
		r.T.Errorf("%s (-want +got):\n%.2000s", summary, diff)
	}
	return e
}

func (r *rig) waitDoubtSaying(text string) {
	r.T.Helper()
	r.WaitStatus("doubt that says "+text, func(s adapter.Status) bool { return s.Err != nil && strings.Contains(s.Err.Error(), text) })
}
