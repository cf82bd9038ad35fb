package consul

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"sync"
	"time"

	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clock"
)

const (
	// loginPause is the least time between two logins, each of which is a write in Consul.
	loginPause = 5 * time.Second
	// logoutTimeout keeps a Consul that is down from holding up the adapter's exit.
	logoutTimeout = 3 * time.Second
)

// login gets the link's token from an auth method.
//
// The token is good, due for renewal, or rejected. In the last two cases it logs in again until that works. Meanwhile a
// token that is only due still serves, but with a rejected one no request is made. Each token that it replaces is logged out.
type login struct {
	config   Config
	link     *link
	failover *failover
	errorLog *errorLog
	woken    clock.Signal

	mu      sync.Mutex
	triedAt time.Time
	// renewAt is zero for a token that doesn't expire.
	renewAt time.Time
	// rejected means that the leader doesn't know the token any more.
	rejected bool
	// err is why the last login failed.
	err error
}

func (l *login) run(ctx context.Context) {
	for ctx.Err() == nil {
		due := l.due()
		if due.IsZero() || time.Now().Before(due) {
			clock.Await(ctx, l.woken, due)
		} else {
			l.logIn(ctx)
		}
	}
}

// due is when to log in next, and zero for never.
func (l *login) due() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	soonest := l.triedAt.Add(loginPause)
	switch {
	case l.rejected:
		return soonest
	case l.renewAt.IsZero():
		return time.Time{}
	}
	return clock.Latest(soonest, l.renewAt)
}

func (l *login) noteRejected() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rejected = true
	l.woken.Raise()
}

// failure is why the last login failed, if it did.
func (l *login) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// lockedOut is that failure, where the old token doesn't serve either.
func (l *login) lockedOut() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rejected {
		return l.err
	}
	return nil
}

// logIn replaces the token with a new one, or keeps the failure.
func (l *login) logIn(ctx context.Context) {
	// A login that is cut short would leave a token that nobody logs out.
	token, lifetime, err := l.requestToken(context.WithoutCancel(ctx))
	obsolete := l.record(token, lifetime, err)
	l.config.WarningsChanged()
	if err == nil {
		logging.FromContext(ctx).Infow("Logged in to Consul", "lifetime", lifetime)
		l.logOut(ctx, obsolete)
	}
}

// record takes the outcome of a login. It gives the token that this replaces, if Consul still has that.
func (l *login) record(token string, lifetime time.Duration, err error) (obsolete string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.triedAt = time.Now()
	l.err = err
	if err != nil {
		return ""
	}
	obsolete = l.link.swapToken(token)
	if l.rejected {
		obsolete = ""
	}
	l.rejected = false
	l.renewAt = time.Time{}
	if lifetime > 0 {
		l.renewAt = l.triedAt.Add(lifetime * 2 / 3)
	}
	return obsolete
}

func (l *login) requestToken(ctx context.Context) (token string, lifetime time.Duration, err error) {
	bearer, err := l.config.bearerToken.read()
	if err != nil {
		return "", 0, err
	}
	method := strings.TrimSpace(l.config.login.AuthMethod)
	body, _ := json.Marshal(struct{ AuthMethod, BearerToken string }{method, bearer}) // This type always encodes.
	r := request{path: "/v1/acl/login", body: body, secret: bearer, params: l.params()}
	with := l.link.borrow()
	defer l.link.giveBack(with)
	with.token = ""
	reply, err := exchange[struct {
		SecretID                   string
		CreateTime, ExpirationTime time.Time
	}](ctx, with, r)
	if err == nil && reply.Value.SecretID == "" {
		err = Errorf(ReasonConsulError, "the answer has no token")
	}
	if err != nil {
		err = Errorf(ReasonLoginFailed, "logging in with the auth method %q: %v", method, err)
		l.errorLog.record(ctx, r, err)
		l.failover.observe(r, err) // With a rejected token, no other request shows that the address has failed.
		return "", 0, err
	}
	// Both times are by Consul's clock, so a skewed one here doesn't matter.
	return reply.Value.SecretID, max(reply.Value.ExpirationTime.Sub(reply.Value.CreateTime), 0), nil
}

// logOut deletes a token that a login gave, unless it is empty.
func (l *login) logOut(ctx context.Context, token string) {
	if token == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTimeout)
	defer cancel()
	r := request{path: "/v1/acl/logout", body: []byte{}, params: l.params()}
	with := l.link.borrow()
	defer l.link.giveBack(with)
	with.token = token
	if _, err := exchange[json.RawMessage](ctx, with, r); err != nil && !isUnknownToken(err) {
		l.errorLog.record(ctx, r, err)
	}
}

func (l *login) params() url.Values {
	return url.Values{"ns": {cmp.Or(fold(l.config.login.Namespace), l.config.Origin.Namespace)}}
}
