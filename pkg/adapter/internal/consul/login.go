package consul

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"knative.dev/pkg/logging"
)

const (
	// loginPause is the least time between two logins, each of which is a write in Consul.
	loginPause = 5 * time.Second
	// logoutTimeout keeps a Consul that is down from holding up the adapter's exit.
	logoutTimeout = 3 * time.Second
)

// loginState is about the token that a login gave.
type loginState struct {
	triedAt time.Time
	// renewAt is zero for a token that doesn't expire.
	renewAt time.Time
	// rejected means that the leader doesn't know the token any more.
	rejected bool
	// err is why the last login failed.
	err error
}

// maintainLogin logs in again before the token expires, and where it has been deleted.
func (c *Client) maintainLogin(ctx context.Context) {
	state := locked(c, func() loginState { return c.login })
	if due := state.rejected || !state.renewAt.IsZero() && time.Now().After(state.renewAt); due && time.Since(state.triedAt) > loginPause {
		_ = c.logIn(ctx) // It keeps the error, for the status.
	}
}

// logIn replaces the token with a new one.
func (c *Client) logIn(ctx context.Context) error {
	// A login that is cut short would leave a token that nobody logs out.
	token, lifetime, err := c.requestToken(context.WithoutCancel(ctx))
	c.mu.Lock()
	old, wasRejected := c.token, c.login.rejected
	if c.login.triedAt, c.login.err = time.Now(), err; err == nil {
		c.token, c.login.rejected, c.login.renewAt = token, false, time.Time{}
		if lifetime > 0 {
			c.login.renewAt = time.Now().Add(lifetime * 2 / 3)
		}
	}
	c.mu.Unlock()
	if err != nil {
		return err
	}
	logging.FromContext(ctx).Infow("Logged in to Consul", "lifetime", lifetime)
	if !wasRejected {
		c.logOut(ctx, old)
	}
	return nil
}

func (c *Client) requestToken(ctx context.Context) (token string, lifetime time.Duration, err error) {
	bearer, err := c.config.bearerToken.read()
	if err != nil {
		return "", 0, err
	}
	method := strings.TrimSpace(c.config.login.AuthMethod)
	body, _ := json.Marshal(struct{ AuthMethod, BearerToken string }{method, bearer}) // This type always encodes.
	r := request{path: "/v1/acl/login", body: body, secret: bearer, params: c.loginParams()}
	reply, err := exchange[struct {
		SecretID                   string
		CreateTime, ExpirationTime time.Time
	}](ctx, c.withToken(""), r)
	if err == nil && reply.Value.SecretID == "" {
		err = Errorf(ReasonConsulError, "the answer has no token")
	}
	if err != nil {
		err = Errorf(ReasonLoginFailed, "logging in with the auth method %q: %v", method, err)
		c.learn(ctx, r, err)
		return "", 0, err
	}
	// Both times are by Consul's clock, so a skewed one here doesn't matter.
	return reply.Value.SecretID, max(reply.Value.ExpirationTime.Sub(reply.Value.CreateTime), 0), nil
}

// logOut deletes a token that a login gave.
func (c *Client) logOut(ctx context.Context, token string) {
	if token == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTimeout)
	defer cancel()
	r := request{path: "/v1/acl/logout", body: []byte{}, params: c.loginParams()}
	if _, err := exchange[json.RawMessage](ctx, c.withToken(token), r); err != nil && !isUnknownToken(err) {
		c.errorLog.record(ctx, r, err)
	}
}

func (c *Client) loginParams() url.Values {
	return url.Values{"ns": {cmp.Or(fold(c.config.login.Namespace), c.config.Origin.Namespace)}}
}

func (c *Client) withToken(token string) credentials {
	return locked(c, func() credentials { return credentials{c.pool, c.origin, token} })
}
