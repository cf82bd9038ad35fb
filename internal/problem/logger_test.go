package problem

import (
	"fmt"
	"slices"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"knative.dev/pkg/logging"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

func TestAProblemIsLoggedOnceHoweverItsMessageChanges(t *testing.T) {
	core, logs := observer.New(zap.InfoLevel)
	ctx := logging.WithLogger(t.Context(), zap.New(core).Sugar())
	var logger Logger
	for _, message := range []string{"first", "second", "", "", "again"} {
		var problems []common.Problem
		if message != "" {
			problems = append(problems, New("web", Overdue, message))
		}
		logger.Update(ctx, problems)
	}
	var got []string
	for _, line := range logs.All() {
		got = append(got, fmt.Sprint(line.Level, " ", line.ContextMap()["service"], " ", line.ContextMap()["cause"]))
	}
	if want := []string{"warn web first", "info web <nil>", "warn web again"}; !slices.Equal(got, want) {
		t.Errorf("logged %q, want %q", got, want)
	}
}
