package workload

import (
	"fmt"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"knative.dev/pkg/logging"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestEachFailureOfAConditionIsLoggedOnce(t *testing.T) {
	core, logs := observer.New(zap.InfoLevel)
	ctx := logging.WithLogger(t.Context(), zap.New(core).Sugar())
	var status sinks.IstioSinkStatus
	for i, reason := range []string{"", "A", "A", "B", "", "B"} {
		log := LogFailures(ctx, &status.Status)
		if status.Manage().MarkTrue(sinks.ConditionWriting); reason != "" {
			status.Manage().MarkFalse(sinks.ConditionWriting, reason, "try %d", i)
		}
		log()
	}
	got := ""
	for _, line := range logs.All() {
		got += fmt.Sprint(line.ContextMap()["reason"])
	}
	if got != "ABB" {
		t.Errorf("logged the reasons %q, want ABB", got)
	}
}
