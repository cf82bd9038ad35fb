package sink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/token"
)

func TestEachFaultOfTheGateIsLoggedWhenItBeginsAndEnds(t *testing.T) {
	core, logs := observer.New(zap.InfoLevel)
	ctx := logging.WithLogger(t.Context(), zap.New(core).Sugar())
	noKeys := func(context.Context) (token.Issuer, error) { return token.Issuer{}, errors.New("forbidden") }
	k := &gatekeeper{gate: receiver.NewGate(token.NewVerifier(noKeys))}
	configure := func(settings string) { k.gate.Configure(map[string][]byte{access.SettingsKey: []byte(settings)}) }
	wantLogged := func(want ...string) {
		t.Helper()
		k.gate.RefreshKeys(ctx)
		k.logFaults(ctx)
		var got []string
		for _, line := range logs.TakeAll() {
			got = append(got, fmt.Sprintf("%s %s", line.Level, line.ContextMap()["reason"]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("logged %q, want %q", got, want)
		}
	}
	configure(`{"audience": "sink"}`)
	wantLogged("warn TokenKeysUnavailable")
	k.gate.MarkStale(errors.New("one cause"))
	wantLogged("warn IngressUnreadable") // The first fault has not ended.
	k.gate.MarkStale(errors.New("another cause"))
	wantLogged()
	configure(`{"audience": "sink"}`)
	wantLogged("info IngressUnreadable")
	configure(`{}`)
	wantLogged("info TokenKeysUnavailable")
}
