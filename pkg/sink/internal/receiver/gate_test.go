package receiver

import (
	"context"
	"errors"
	"net/http"
	"testing"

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
	if want("no settings yet", http.StatusServiceUnavailable, ""); r.gate.Ready() == nil {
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
