package token

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// The end-to-end tests use a real API server's tokens. These are for what it won't issue, and for its faults.

const issuerName, audience, subject = "https://cluster.example", "the-sink", "system:serviceaccount:mesh:trigger"

var began = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey(id string) jose.JSONWebKey {
	return jose.JSONWebKey{KeyID: id, Algorithm: "ES256", Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func newRSAKey(id string) jose.JSONWebKey {
	return jose.JSONWebKey{KeyID: id, Algorithm: "RS256", Key: must(rsa.GenerateKey(rand.Reader, 2048))}
}

func sign(key jose.JSONWebKey, changes ...func(*jwt.Claims)) string {
	claims := jwt.Claims{
		Issuer: issuerName, Subject: subject, Audience: jwt.Audience{"another", audience},
		NotBefore: jwt.NewNumericDate(began), Expiry: jwt.NewNumericDate(began.Add(time.Hour)),
	}
	for _, change := range changes {
		change(&claims)
	}
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, nil))
	return must(jwt.Signed(signer).Claims(claims).Serialize())
}

type fakeIssuer struct {
	keys    []jose.JSONWebKey
	err     error
	fetches int
}

func (f *fakeIssuer) fetch(context.Context) (Issuer, error) {
	f.fetches++
	issuer := Issuer{Name: issuerName}
	for _, key := range f.keys {
		key.Key = key.Key.(crypto.Signer).Public()
		issuer.Keys.Keys = append(issuer.Keys.Keys, key)
	}
	return issuer, f.err
}

func TestVerify(t *testing.T) {
	key, rsaKey := newKey("ec"), newRSAKey("rsa")
	v := NewVerifier((&fakeIssuer{keys: []jose.JSONWebKey{key, rsaKey}}).fetch)
	payload := strings.Split(sign(key), ".")[1]
	for name, test := range map[string]struct{ token, cause string }{
		"ES256":            {token: sign(key)},
		"RS256":            {token: sign(rsaKey)},
		"empty":            {"", "not a signed JWT"},
		"unsigned":         {base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","kid":"ec"}`)) + "." + payload + ".", "not a signed JWT"},
		"a shared secret":  {sign(jose.JSONWebKey{KeyID: "ec", Algorithm: "HS256", Key: make([]byte, 32)}), "not a signed JWT"},
		"an unknown key":   {sign(newKey("other")), "not signed by this cluster"},
		"a known key's ID": {sign(newKey("ec")), "not signed by this cluster"},
		"another issuer":   {sign(key, func(c *jwt.Claims) { c.Issuer = "other" }), "issuer"},
		"another audience": {sign(key, func(c *jwt.Claims) { c.Audience = jwt.Audience{"another"} }), "audience"},
		"no expiry":        {sign(key, func(c *jwt.Claims) { c.Expiry = nil }), "no expiry"},
		"no subject":       {sign(key, func(c *jwt.Claims) { c.Subject = "" }), "no subject"},
		"too early":        {sign(key, func(c *jwt.Claims) { c.NotBefore = c.Expiry }), "valid yet"},
	} {
		for range 2 { // The second time, its claims may be remembered.
			got, err := v.Verify(t.Context(), began, test.token, audience)
			if test.cause == "" && (err != nil || got != subject) || test.cause != "" && (got != "" || !strings.Contains(fmt.Sprint(err), test.cause)) {
				t.Errorf("%s: got %q and %v, want the cause %q", name, got, err, test.cause)
			}
		}
	}
}

func TestRememberedTokenExpires(t *testing.T) {
	key := newKey("key")
	v, token := NewVerifier((&fakeIssuer{keys: []jose.JSONWebKey{key}}).fetch), sign(key)
	_, early := v.Verify(t.Context(), began, token, audience)
	if _, late := v.Verify(t.Context(), began.Add(62*time.Minute), token, audience); early != nil || late == nil {
		t.Errorf("in time: %v; too late: %v", early, late)
	}
}

func TestKeysAreFollowed(t *testing.T) {
	old, next := newKey("old"), newKey("next")
	issuer := &fakeIssuer{err: errors.New("refused")}
	v, now := NewVerifier(issuer.fetch), began
	oldToken, nextToken := sign(old), sign(next)
	want := func(step, token, verdict string, fetches int) {
		t.Helper()
		for range 3 {
			_, err := v.Verify(t.Context(), now, token, audience)
			got := "bad"
			if err == nil {
				got = "good"
			} else if errors.Is(err, ErrNoKeys) {
				got = "unknown"
			}
			if got != verdict || issuer.fetches != fetches {
				t.Fatalf("%s: the token is %s after %d fetches, want %s after %d", step, got, issuer.fetches, verdict, fetches)
			}
		}
	}
	want("no keys yet", oldToken, "unknown", 1)

	issuer.keys, issuer.err, now = []jose.JSONWebKey{old}, nil, now.Add(RetryAfter)
	v.Refresh(t.Context(), now)
	want("the first keys", oldToken, "good", 2)
	want("an unknown key, just after a fetch", nextToken, "bad", 2)

	issuer.keys, now = []jose.JSONWebKey{old, next}, now.Add(RetryAfter)
	v.Refresh(t.Context(), now)
	want("keys that aren't due", oldToken, "good", 2)
	want("a new key", nextToken, "good", 3)

	issuer.keys, issuer.err, now = nil, errors.New("refused"), now.Add(keysKeptFor)
	if v.Refresh(t.Context(), now); v.Err() == nil {
		t.Error("a failed fetch is silent")
	}
	want("an outage", oldToken, "good", 4)

	issuer.keys, issuer.err, now = []jose.JSONWebKey{next}, nil, now.Add(RetryAfter)
	v.Refresh(t.Context(), now)
	want("a key that was withdrawn", oldToken, "bad", 5)
}

func BenchmarkVerify(b *testing.B) {
	key := newRSAKey("key")
	v, token := NewVerifier((&fakeIssuer{keys: []jose.JSONWebKey{key}}).fetch), sign(key)
	for _, remembered := range []bool{true, false} {
		b.Run(fmt.Sprint("remembered=", remembered), func(b *testing.B) {
			for b.Loop() {
				if !remembered {
					clear(v.latest.Load().verified)
				}
				must(v.Verify(b.Context(), began, token, audience))
			}
		})
	}
}
