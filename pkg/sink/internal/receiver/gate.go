package receiver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/certificate"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/token"
)

var (
	errNoSettings = errors.New("the sink doesn't know yet who may send to it")
	errPlainHTTP  = errors.New("transport-encryption is strict, so this sink accepts events only over HTTPS")
	errNoToken    = errors.New("authentication-oidc is enabled, and the request has no bearer token")
)

// Gate enforces what Knative's feature flags and EventPolicies demand of a request.
//
// It is shut until it has settings, and again whenever the newest can't be understood. A shut gate refuses every
// request with a status that the sender retries, and its pod isn't Ready. Otherwise it judges by its terms. Those are
// stale while the Secret can't be read, and stay in force then. So no fault ever lets in a request that the last
// settings would have refused.
type Gate struct {
	tokens *token.Verifier
	// terms is nil while there are no settings that can be understood.
	terms atomic.Pointer[terms]
	// stale is why the settings are missing or may be out of date.
	stale   atomic.Pointer[lease.Condition]
	changed broadcast.Signal
}

// NewGate makes a gate that waits for Configure.
func NewGate(tokens *token.Verifier) *Gate { return &Gate{tokens: tokens} }

// Configure takes the entries of the sink's Secret. Where they can't be understood, it shuts the gate.
func (g *Gate) Configure(entries map[string][]byte) {
	next, err := parseTerms(entries)
	g.terms.Store(next)
	if err != nil {
		g.MarkStale(fmt.Errorf("every event is refused: %w", err))
		return
	}
	g.stale.Store(nil)
	g.changed.Notify()
}

// MarkStale records why the settings can't be followed. The last ones stay in force.
func (g *Gate) MarkStale(err error) {
	g.stale.Store(new(lease.NewCondition(access.ReasonIngressUnreadable, err)))
	g.changed.Notify()
}

// Changed gives a channel that is closed after the next Configure or MarkStale.
func (g *Gate) Changed() <-chan struct{} { return g.changed.Next() }

// RefreshKeys keeps the keys for tokens up to date, where tokens are needed.
func (g *Gate) RefreshKeys(ctx context.Context) {
	if t := g.terms.Load(); t != nil && t.Audience != "" {
		g.tokens.Refresh(ctx, time.Now())
	}
}

// Ready fails while the gate is shut to all.
func (g *Gate) Ready() error {
	if g.terms.Load() == nil {
		return errNoSettings
	}
	return nil
}

// AwaitReady is false if the context ends first.
func (g *Gate) AwaitReady(ctx context.Context) bool {
	return broadcast.Await(ctx, g.Changed, func() bool { return g.Ready() == nil })
}

// Faults tells why the gate can't judge requests as it should, with the gravest first.
func (g *Gate) Faults() (faults []lease.Condition) {
	if stale := g.stale.Load(); stale != nil {
		faults = append(faults, *stale)
	}
	if t := g.terms.Load(); t != nil && t.Audience != "" {
		if err := g.tokens.Err(); err != nil {
			faults = append(faults, lease.NewCondition(access.ReasonTokenKeysUnavailable, err))
		}
	}
	return faults
}

func (g *Gate) lastForbidden() lease.Condition {
	if t := g.terms.Load(); t != nil {
		return t.forbidden.recent()
	}
	return lease.Condition{}
}

// Certificate gives each handshake the latest certificate.
func (g *Gate) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	identity, err := g.Identity()
	if err != nil {
		return nil, err
	}
	return &identity.Server, nil
}

// Identity gives the sink's latest certificate and CAs.
func (g *Gate) Identity() (*certificate.Identity, error) {
	if t := g.terms.Load(); t != nil && t.identity != nil {
		return t.identity, nil
	}
	return nil, certificate.ErrNone
}

// checkTransport is all that a standby checks. The leader sees the same token, and decides.
func (g *Gate) checkTransport(request *http.Request) (*terms, Outcome, error) {
	t := g.terms.Load()
	switch {
	case t == nil:
		return nil, outcomeUnverifiable, errNoSettings
	case t.RequireTLS && request.TLS == nil:
		return nil, outcomePlainHTTP, errPlainHTTP
	default:
		return t, Outcome{}, nil
	}
}

// authenticate needs no body, so that a stranger's is never read.
func (g *Gate) authenticate(request *http.Request) (caller, Outcome, error) {
	t, outcome, err := g.checkTransport(request)
	if err != nil || t.Audience == "" {
		return caller{terms: t}, outcome, err
	}
	scheme, bearer, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, outcomeUnauthenticated, errNoToken
	}
	subject, err := g.tokens.Verify(request.Context(), time.Now(), strings.TrimSpace(bearer), t.Audience)
	switch {
	case errors.Is(err, token.ErrNoKeys):
		return caller{}, outcomeUnverifiable, token.ErrNoKeys // The cause is for the status, not for strangers.
	case err != nil:
		return caller{}, outcomeUnauthenticated, err
	}
	return caller{terms: t, subject: subject}, Outcome{}, nil
}
