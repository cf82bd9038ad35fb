package receiver

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/token"
)

func TestGateFailsShutAndSaysSo(t *testing.T) {
	// It is well formed, so only the cluster's keys could judge it: {"alg":"ES256","kid":"k"}, and {}.
	const someToken = "Authorization: Bearer eyJhbGciOiJFUzI1NiIsImtpZCI6ImsifQ.e30.c2ln"
	r, kept := newTestReceiver(t)
	r.gate = NewGate(token.NewVerifier(func(context.Context) (token.Issuer, error) { return token.Issuer{}, errors.New("forbidden") }))
	configure := func(settings string) { r.gate.Configure(map[string][]byte{access.SettingsKey: []byte(settings)}) }
	want := func(step string, status int, shown string) {
		t.Helper()
		kept.kept = nil
		got, body := answer(r, requestOf(t, signed(web), someToken))
		if reason := r.LastRefusal().Reason; got != status || reason != shown || len(kept.kept) > 0 != (status == http.StatusAccepted) {
			t.Errorf("%s: got %d %q, showing %q and keeping %d, want %d and %q", step, got, body, reason, len(kept.kept), status, shown)
		}
	}
	want("no settings yet", http.StatusServiceUnavailable, "")
	if r.gate.Ready() == nil {
		t.Error("a gate with no settings is ready")
	}
	for _, settings := range []string{``, `{"requireClientCertificate": true}`, `{"rules": [{"subjects": ["*"], "filters": [{}]}]}`} {
		configure(`{}`)
		want("no demands", http.StatusAccepted, "")
		configure(settings)
		want("the settings "+settings, http.StatusServiceUnavailable, access.ReasonIngressUnreadable)
	}
	configure(`{"audience": "sink", "rules": [{"subjects": ["*"]}]}`)
	want("no keys", http.StatusServiceUnavailable, access.ReasonTokenKeysUnavailable)
	configure(`{"requireTLS": true}`)
	want("plain HTTP", http.StatusNotFound, "PlainHTTP")
	r.gate.MarkStale(errors.New("the watch has failed"))
	want("the last settings", http.StatusNotFound, access.ReasonIngressUnreadable)
}

func TestTheWaitForTheGateEndsWithItsFirstGoodSettings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(nil)
		ready := make(chan bool, 1)
		go func() { ready <- gate.AwaitReady(t.Context()) }()
		for want, settings := range []string{`not JSON`, `{}`} {
			synctest.Wait()
			gate.Configure(map[string][]byte{access.SettingsKey: []byte(settings)})
			synctest.Wait()
			if len(ready) != want {
				t.Errorf("after the settings %s, %d waits have ended", settings, len(ready))
			}
		}
	})
}

func TestOnlyASourcesOwnEventShowsAsForbidden(t *testing.T) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{KeyID: "k", Key: private}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	claims := jwt.Claims{Issuer: "cluster", Subject: "stranger", Audience: jwt.Audience{"sink"}, Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	bearer, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	r, _ := newTestReceiver(t)
	r.gate = NewGate(token.NewVerifier(func(context.Context) (token.Issuer, error) {
		return token.Issuer{Name: "cluster", Keys: jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{KeyID: "k", Key: private.Public()}}}}, nil
	}))
	r.gate.Configure(map[string][]byte{access.SettingsKey: []byte(`{"audience": "sink"}`)})
	want := func(e event.Event, shown string) {
		t.Helper()
		if got, body := answer(r, requestOf(t, e, "Authorization: Bearer "+bearer)); got != http.StatusForbidden || r.LastRefusal().Reason != shown {
			t.Errorf("got %d %q, showing %q, want 403 and %q", got, body, r.LastRefusal().Reason, shown)
		}
	}
	want(signed(web, from("mesh", "west")), "") // with the key of another source
	want(signed(web), access.ReasonSenderForbidden)
}
