// Package adapterrig runs the adapter within a test, against a real Consul and with no cluster.
package adapterrig

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest"
	"go.uber.org/zap/zaptest/observer"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// Rig is a Consul, and at most one adapter that watches it. Its own methods fail the test on any error.
type Rig struct {
	// Agent is what the test writes to. In a cluster it is a server.
	*consul.Agent
	T *testing.T
	// Cluster is nil where Consul is a single agent.
	Cluster *consul.Cluster
	// Token is the adapter's, where Consul has ACLs.
	Token *consul.Token

	secrets string
	logs    *observer.ObservedLogs
	adapter *adapter.Adapter
	stop    func()
}

// New starts a Consul. If that has ACLs, the adapter gets a token with the rules.
func New(t *testing.T, options consul.Options, rules string) *Rig {
	t.Helper()
	r := &Rig{T: t, secrets: t.TempDir()}
	var err error
	// This has no deadline, as the first test of all installs Consul.
	r.Agent, err = consul.Start(t.Context(), t.TempDir(), options)
	r.Must(err)
	t.Cleanup(r.Stop)
	r.issueToken(rules)
	return r
}

// NewCluster is New with so many servers and a client agent.
func NewCluster(t *testing.T, servers int, options consul.Options, rules string) *Rig {
	t.Helper()
	r := &Rig{T: t, secrets: t.TempDir()}
	var err error
	r.Cluster, err = consul.StartCluster(t.Context(), t.TempDir(), servers, options)
	r.Must(err)
	t.Cleanup(r.Cluster.Stop)
	r.Agent, err = r.Cluster.Leader(r.Ctx())
	r.Must(err)
	r.issueToken(rules)
	return r
}

func (r *Rig) issueToken(rules string) {
	r.T.Helper()
	if r.ACL {
		var err error
		r.Token, err = r.NewToken(r.Ctx(), rules)
		r.Must(err)
	}
}

// Entry is the agent that an adapter reads from: the client agent, where there is one.
func (r *Rig) Entry() *consul.Agent {
	if r.Cluster != nil {
		return r.Cluster.ClientAgent
	}
	return r.Agent
}

// BearerToken is the entry with the JWT that an adapter logs in with.
const BearerToken = "jwt"

// SetSecret writes an entry of the adapter's Secrets in one step, as the kubelet does. All Secrets share their
// entries. StartAdapter writes "ca" and "token".
func (r *Rig) SetSecret(key string, value []byte) {
	r.T.Helper()
	path := filepath.Join(r.secrets, key)
	r.Must(os.WriteFile(path+".next", value, 0o600))
	r.Must(os.Rename(path+".next", path))
}

// StartAdapter adds the agent's credentials to the watches, and its address where they have none.
// The adapter runs until StopAdapter or the end of the test.
func (r *Rig) StartAdapter(watches sources.Watches, send func(context.Context, event.Event) error) {
	r.T.Helper()
	watches.Consul.Address = cmp.Or(watches.Consul.Address, r.Entry().URL())
	if r.TLS || strings.HasPrefix(watches.Consul.Address, "https://") {
		watches.Consul.TLS = cmp.Or(watches.Consul.TLS, &sources.TLS{})
		watches.Consul.TLS.CACert = &sources.SecretKey{Key: "ca"}
		r.SetSecret("ca", r.CA.Cert)
	}
	if r.ACL && watches.Consul.Login == nil {
		watches.Consul.Token = &sources.SecretKey{Key: "token"}
		r.SetSecret("token", []byte(r.Token.Secret))
	}
	running, err := adapter.New(adapter.Config{
		Watches: watches, Source: events.Source("default", "consul"), Send: send, BearerTokenFile: filepath.Join(r.secrets, BearerToken),
		Secrets: func(_, key string) adapter.Credential {
			return adapter.Credential{File: filepath.Join(r.secrets, key), Origin: key}
		},
	})
	r.Must(err)
	observed, logs := observer.New(zap.WarnLevel)
	logger := zap.New(zapcore.NewTee(zaptest.NewLogger(r.T).Core(), observed))
	ctx, cancel := context.WithCancel(logging.WithLogger(r.T.Context(), logger.Sugar()))
	var done sync.WaitGroup
	done.Go(func() { running.Run(ctx) })
	r.adapter, r.logs, r.stop = running, logs, func() { cancel(); done.Wait() }
	r.T.Cleanup(r.stop)
}

// Status is the adapter's.
func (r *Rig) Status() adapter.Status { return r.adapter.Status() }

// Logged returns the adapter's log lines so far, from warnings up, each with its fields.
func (r *Rig) Logged() (lines []string) {
	for _, entry := range r.logs.All() {
		lines = append(lines, fmt.Sprint(entry.Message, " ", entry.ContextMap()))
	}
	return lines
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
