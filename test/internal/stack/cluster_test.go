package stack_test

import (
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// This runs alone, as it takes the API server away.
func TestAPIServerRestarts(t *testing.T) {
	ctx, namespace := begin(t)
	platform.StopAPIServer()
	if _, err := platform.Get(ctx, kube.Ref{Kind: "namespace", Name: namespace}); err == nil {
		t.Error("a stopped API server answers")
	}
	must(t, platform.StartAPIServer(ctx))
	_, err := platform.Get(ctx, kube.Ref{Kind: "namespace", Name: namespace})
	must(t, err)
}
