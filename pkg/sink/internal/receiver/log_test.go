package receiver

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

type panicking struct{ Handler }

func (panicking) Apply(string, events.Update, output.Cause) Outcome { panic("a bug") }

func TestEventThatNoPodTakesIsLoggedOnce(t *testing.T) {
	core, logs := observer.New(zap.InfoLevel)
	ctx := logging.WithLogger(t.Context(), zap.New(core).Sugar())
	forward := NewForwarder(&lease.Elector{Identity: "standby_192.0.2.1"}, openGate())
	for range 3 {
		w := httptest.NewRecorder()
		forward(w, requestOf(t, signed(web)).WithContext(ctx))
		if w.Code != http.StatusServiceUnavailable {
			t.Errorf("got %d", w.Code)
		}
	}
	if logs.Len() != 1 || logs.FilterField(zap.String("outcome", "no_leader")).Len() != 1 {
		t.Errorf("logged %v, want one line with no_leader", logs.All())
	}
}

func TestRepeatedFaultLeaksNothingAndIsLoggedOnce(t *testing.T) {
	for _, test := range []struct {
		name    string
		headers []string
		panics  bool
		status  int
		logged  string
	}{
		{"a header named Ce-", []string{"Ce-: x"}, false, http.StatusBadRequest, "Ce-"},
		{"no signature", []string{"Ce-Signature: "}, false, http.StatusUnauthorized, "signature"},
		{"a panic", nil, true, http.StatusInternalServerError, "a bug"},
	} {
		t.Run(test.name, func(t *testing.T) {
			core, logs := observer.New(zap.InfoLevel)
			ctx := logging.WithLogger(t.Context(), zap.New(core).Sugar())
			r, n := newTestReceiver(t)
			if test.panics {
				r.handler = panicking{n}
			}
			for i := range 3 {
				if status, body := answer(r, requestOf(t, signed(web), test.headers...).WithContext(ctx)); status != test.status {
					t.Fatalf("request %d got %d %q, want %d", i, status, body, test.status)
				}
			}
			r.handler = n
			if status, body := answer(r, requestOf(t, signed(web))); status != http.StatusAccepted || len(n.kept) != 1 {
				t.Errorf("a good event then got %d %q", status, body)
			}
			if lines := logs.All(); len(lines) != 1 || !strings.Contains(lines[0].ContextMap()["cause"].(string), test.logged) {
				t.Errorf("logged %v, want one line with %q", lines, test.logged)
			}
		})
	}
}
