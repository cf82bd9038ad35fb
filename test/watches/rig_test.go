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
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/consul/api"
	"go.uber.org/goleak"
	"go.uber.org/zap/zaptest"
	"knative.dev/pkg/logging"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/internal/adapter"
	client "github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const patience = 90 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a Consul, and a pipeline whose events are kept. Each event is checked against its schema.
type rig struct {
	*consul.Agent
	t        *testing.T
	token    *consul.Token
	pipeline *adapter.Pipeline
	stop     func()
	sinkDown atomic.Bool

	mu                 sync.Mutex
	delivered, refused []event.Event
	// expected counts the delivered events that expect has seen.
	expected int
}

// newRig starts a Consul. With rules it has ACLs, and the pipeline a token with those rules.
func newRig(t *testing.T, rules string) *rig {
	t.Helper()
	r := &rig{t: t}
	var err error
	r.Agent, err = consul.Start(r.ctx(), t.TempDir(), consul.Options{ACL: rules != ""})
	r.must(err)
	t.Cleanup(r.Stop)
	if rules != "" {
		r.token, err = r.NewToken(r.ctx(), rules)
		r.must(err)
	}
	return r
}

// watch starts a pipeline, and waits until it has read everything once. Services are off unless the spec says otherwise.
func (r *rig) watch(spec string) {
	r.t.Helper()
	r.begin(spec)
	r.eventually(func() error {
		if status := r.pipeline.Watcher.Status(); status.Starting || status.Doubt != nil {
			return fmt.Errorf("the watcher's status is %+v", status)
		}
		return nil
	})
}

func (r *rig) begin(spec string) {
	r.t.Helper()
	watches := sources.Watches{Consul: sources.Consul{Address: r.URL()}, Services: sources.ServiceWatch{Enabled: new(false)}}
	r.must(yaml.UnmarshalStrict([]byte(spec), &watches))
	if r.token != nil {
		watches.Consul.Token = &sources.SecretKey{}
	}
	config, err := client.NewConfig(watches.WithDefaults().Consul, func(string, string) client.Credential {
		return client.Credential{Value: []byte(r.token.Secret)}
	})
	r.must(err)
	pipeline := adapter.NewPipeline(adapter.Config{
		Consul: config, Watches: watches, Source: events.Source("default", "consul"), Send: r.receive,
		Keys: func() (events.Keys, error) { return nil, nil },
	}, 0)
	ctx, cancel := context.WithCancel(logging.WithLogger(r.t.Context(), zaptest.NewLogger(r.t).Sugar()))
	var running sync.WaitGroup
	running.Go(func() { pipeline.Run(ctx) })
	r.pipeline, r.stop = pipeline, func() { cancel(); running.Wait() }
	r.t.Cleanup(r.stop)
}

func (r *rig) receive(_ context.Context, e event.Event) error {
	if err := errors.Join(e.Validate(), checkSchema(e.Type(), e.Data())); err != nil || len(e.Data()) > events.MaxDataBytes {
		r.t.Errorf("%s of %d bytes: %v", e.Type(), len(e.Data()), err)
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
	r.t.Helper()
	r.eventually(func() error {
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
		r.t.Fatalf("events (-want +got):\n%s", diff)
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
	r.t.Helper()
	e := r.expect(summary)[0]
	var got T
	r.must(json.Unmarshal(e.Data(), &got))
	if diff := cmp.Diff(want, got, options...); diff != "" {
		r.t.Errorf("%s (-want +got):\n%.2000s", summary, diff)
	}
	return e
}

// waitDoubt waits until the watcher's doubt has a text in it, or with "" until it has none.
func (r *rig) waitDoubt(text string) {
	r.t.Helper()
	r.eventually(func() error {
		doubt := r.pipeline.Watcher.Status().Doubt
		if (doubt == nil) != (text == "") || doubt != nil && !strings.Contains(doubt.Error(), text) {
			return fmt.Errorf("the doubt is %v, want %q", doubt, text) //nolint:errorlint // It may be nil.
		}
		return nil
	})
}

// put writes by a transaction, which takes keys that no URL can name.
func (r *rig) put(key string, value []byte) {
	r.t.Helper()
	done, response, _, err := r.Client.Txn().Txn(api.TxnOps{{KV: &api.KVTxnOp{Verb: api.KVSet, Key: key, Value: value}}}, nil)
	if r.must(err); !done {
		r.t.Fatalf("writing %q: %+v", key, response.Errors[0])
	}
}

func (r *rig) deleteKeys(prefix string) {
	r.t.Helper()
	_, err := r.Client.KV().DeleteTree(prefix, nil)
	r.must(err)
}

func (r *rig) removeNode(name string) {
	r.t.Helper()
	_, err := r.Client.Catalog().Deregister(&api.CatalogDeregistration{Node: name}, nil)
	r.must(err)
}

func (r *rig) fire(name string, payload []byte) (id string) {
	r.t.Helper()
	id, _, err := r.Client.Event().Fire(&api.UserEvent{Name: name, Payload: payload}, nil)
	r.must(err)
	r.eventually(func() error {
		listed, _, err := r.Client.Event().List(name, nil)
		if !slices.ContainsFunc(listed, func(e *api.UserEvent) bool { return e.ID == id }) {
			return errors.Join(errors.New("the agent doesn't list the event yet"), err)
		}
		return nil
	})
	return id
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) ctx() context.Context {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	r.t.Cleanup(cancel)
	return ctx
}

func (r *rig) eventually(check func() error) {
	r.t.Helper()
	r.must(poll.Until(r.ctx(), check))
}
