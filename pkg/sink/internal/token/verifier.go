// Package token verifies ServiceAccount tokens by the cluster's public keys. Unlike a TokenReview, that takes no right
// that a pod doesn't have anyway, and no request for each token.
package token

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	// keysKeptFor bounds how long a key that the cluster has withdrawn is still believed.
	keysKeptFor = 5 * time.Minute
	// RetryAfter is the least time between two fetches, since anyone can send a token with an unknown key.
	RetryAfter = 2 * time.Second
	// maxRemembered is far above the number of a sink's senders.
	maxRemembered = 1024
)

// ErrNoKeys means that a token can't be judged, where other errors mean that it is bad.
var ErrNoKeys = errors.New("the cluster's keys for tokens can't be read")

// algorithms are those that Kubernetes signs with.
var algorithms = []jose.SignatureAlgorithm{jose.RS256, jose.ES256, jose.ES384, jose.ES512}

// Verifier checks each token's signature once, and remembers its claims.
type Verifier struct {
	fetch    func(context.Context) (Issuer, error)
	fetching sync.Mutex
	latest   atomic.Pointer[keyring]
}

// keyring is the outcome of one fetch. Where that failed, it has the issuer of the last good one.
type keyring struct {
	issuer  Issuer
	err     error
	fetched time.Time

	mu       sync.Mutex
	verified map[[sha256.Size]byte]*jwt.Claims
}

// NewVerifier fetches nothing until it is used.
func NewVerifier(fetch func(context.Context) (Issuer, error)) *Verifier {
	v := &Verifier{fetch: fetch}
	v.latest.Store(&keyring{})
	return v
}

// Refresh fetches the keys if they are due.
func (v *Verifier) Refresh(ctx context.Context, now time.Time) {
	if ring := v.latest.Load(); ring.err != nil || now.Sub(ring.fetched) >= keysKeptFor {
		v.refetch(ctx, now)
	}
}

// Err tells why the last fetch failed, if it did.
func (v *Verifier) Err() error { return v.latest.Load().err }

func (v *Verifier) refetch(ctx context.Context, now time.Time) *keyring {
	v.fetching.Lock()
	defer v.fetching.Unlock()
	last := v.latest.Load()
	if now.Sub(last.fetched) < RetryAfter {
		return last
	}
	next := &keyring{fetched: now, verified: map[[sha256.Size]byte]*jwt.Claims{}}
	// Other requests wait for this fetch, so it outlasts the one that began it.
	next.issuer, next.err = v.fetch(context.WithoutCancel(ctx))
	if next.err != nil {
		next.issuer = last.issuer
		next.err = fmt.Errorf("%w: %w", ErrNoKeys, next.err)
	}
	v.latest.Store(next)
	return next
}

// Verify gives the subject of a token that is good for the audience. Its errors quote nothing of the token.
func (v *Verifier) Verify(ctx context.Context, now time.Time, token, audience string) (subject string, err error) {
	claims, err := v.signedClaims(ctx, now, token)
	switch {
	case err != nil:
		return "", err
	case !claims.Audience.Contains(audience):
		return "", fmt.Errorf("the token is not for the audience %s", audience)
	case claims.Expiry == nil || claims.Subject == "":
		return "", errors.New("the token has no expiry, or no subject")
	case claims.Validate(jwt.Expected{Time: now}) != nil: // It allows the clocks to differ by a minute.
		return "", errors.New("the token has expired, or isn't valid yet")
	}
	return claims.Subject, nil
}

func (v *Verifier) signedClaims(ctx context.Context, now time.Time, token string) (*jwt.Claims, error) {
	ring := v.latest.Load()
	digest := sha256.Sum256([]byte(token))
	if claims := ring.recall(digest); claims != nil {
		return claims, nil
	}
	parsed, err := jwt.ParseSigned(token, algorithms)
	if err != nil {
		return nil, errors.New("the token is not a signed JWT")
	}
	keyID := parsed.Headers[0].KeyID
	if len(ring.issuer.Keys.Key(keyID)) == 0 {
		ring = v.refetch(ctx, now) // The cluster may have a new key.
	}
	keys := ring.issuer.Keys.Key(keyID)
	claims := &jwt.Claims{}
	switch {
	case len(keys) == 0 && ring.err != nil:
		return nil, ring.err
	case len(keys) == 0 || parsed.Claims(keys[0], claims) != nil:
		return nil, errors.New("the token is not signed by this cluster")
	case claims.Issuer != ring.issuer.Name:
		return nil, fmt.Errorf("the token's issuer is not %s", ring.issuer.Name)
	}
	ring.remember(digest, claims)
	return claims, nil
}

func (r *keyring) recall(digest [sha256.Size]byte) *jwt.Claims {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.verified[digest]
}

func (r *keyring) remember(digest [sha256.Size]byte, claims *jwt.Claims) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.verified) >= maxRemembered {
		clear(r.verified)
	}
	r.verified[digest] = claims
}
