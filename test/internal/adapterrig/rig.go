// Package adapterrig runs the adapter within a test, against a real Consul and with no cluster.
package adapterrig

import (
	"cmp"
	"context"
	"sync"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"go.uber.org/zap/zaptest"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// Rig is a Consul, and at most one adapter that watches it. Its own methods fail the test on any error.
type Rig struct {
	*consul.Agent
	T *testing.T
	// Token is the adapter's, where Consul has ACLs.
	Token *consul.Token

	adapter *adapter.Adapter
	stop    func()
}

// New starts a Consul. If that has ACLs, the adapter gets a token with the rules.
func New(t *testing.T, options consul.Options, rules string) *Rig {
	t.Helper()
	r := &Rig{T: t}
	var err error
	// This has no deadline, as the first test of all installs Consul.
	r.Agent, err = consul.Start(t.Context(), t.TempDir(), options)
	r.Must(err)
	t.Cleanup(r.Stop)
	if options.ACL {
		r.Token, err = r.NewToken(r.Ctx(), rules)
		r.Must(err)
	}
	return r
}

// StartAdapter adds the agent's credentials to the watches, and its address where they have none.
// The adapter runs until StopAdapter or the end of the test.
func (r *Rig) StartAdapter(watches sources.Watches, send func(context.Context, event.Event) error) {
	r.T.Helper()
	watches.Consul.Address = cmp.Or(watches.Consul.Address, r.URL())
	secrets := map[string][]byte{}
	if r.TLS {
		watches.Consul.TLS, secrets["ca"] = &sources.TLS{CACert: &sources.SecretKey{Key: "ca"}}, r.CA.Cert
	}
	if r.ACL {
		watches.Consul.Token, secrets["token"] = &sources.SecretKey{Key: "token"}, []byte(r.Token.Secret)
	}
	running, err := adapter.New(adapter.Config{
		Watches: watches, Source: events.Source("default", "consul"), Send: send,
		Secrets: func(_, key string) adapter.Credential { return adapter.Credential{Value: secrets[key]} },
	})
	r.Must(err)
	ctx, cancel := context.WithCancel(logging.WithLogger(r.T.Context(), zaptest.NewLogger(r.T).Sugar()))
	var done sync.WaitGroup
	done.Go(func() { running.Run(ctx) })
	r.adapter, r.stop = running, func() { cancel(); done.Wait() }
	r.T.Cleanup(r.stop)
}

// StopAdapter returns once the adapter has ended.
func (r *Rig) StopAdapter() { r.stop() }

// Must fails the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}
