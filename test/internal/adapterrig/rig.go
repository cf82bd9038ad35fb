// Package adapterrig runs the adapter's pipeline within a test, against a real Consul and with no cluster.
package adapterrig

import (
	"cmp"
	"context"
	"sync"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"go.uber.org/zap/zaptest"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/adapter"
	"github.com/eventingconsul/eventing-consul/internal/adapter/watch"
	client "github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// Rig is a Consul, and at most one pipeline that watches it. Its own methods fail the test on any error.
type Rig struct {
	*consul.Agent
	T *testing.T
	// Token is the pipeline's, where Consul has ACLs.
	Token *consul.Token

	watcher *watch.Watcher
	stop    func()
}

// New starts a Consul. If that has ACLs, the pipeline gets a token with the rules.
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

// StartPipeline adds the agent's credentials to the watches, and its address where they have none.
// The pipeline runs until StopPipeline or the end of the test.
func (r *Rig) StartPipeline(watches sources.Watches, send func(context.Context, event.Event) error) {
	r.T.Helper()
	watches.Consul.Address = cmp.Or(watches.Consul.Address, r.URL())
	secrets := map[string][]byte{}
	if r.TLS {
		watches.Consul.TLS, secrets["ca"] = &sources.TLS{CACert: &sources.SecretKey{Key: "ca"}}, r.CA.Cert
	}
	if r.ACL {
		watches.Consul.Token, secrets["token"] = &sources.SecretKey{Key: "token"}, []byte(r.Token.Secret)
	}
	config, err := client.NewConfig(watches.WithDefaults().Consul, func(_, key string) client.Credential {
		return client.Credential{Value: secrets[key]}
	})
	r.Must(err)

	running := adapter.NewPipeline(adapter.Config{
		Consul: config, Watches: watches, Source: events.Source("default", "consul"), Send: send,
		Keys: func() (events.Keys, error) { return nil, nil },
	}, 0)
	ctx, cancel := context.WithCancel(logging.WithLogger(r.T.Context(), zaptest.NewLogger(r.T).Sugar()))
	var done sync.WaitGroup
	done.Go(func() { running.Run(ctx) })
	r.watcher, r.stop = running.Watcher, func() { cancel(); done.Wait() }
	r.T.Cleanup(r.stop)
}

// StopPipeline returns once the pipeline has ended.
func (r *Rig) StopPipeline() { r.stop() }

// Must fails the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}
