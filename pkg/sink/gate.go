package sink

import (
	"context"
	"fmt"
	"os"
	"sync"

	"k8s.io/apimachinery/pkg/util/wait"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/token"
)

// newGate makes the pod's gate, and a function that keeps it up to date until its context ends. A standby has one too.
func newGate(config *rest.Config, namespace string) (*receiver.Gate, func(context.Context), error) {
	secret := os.Getenv(program.EnvIngressSecret)
	if secret == "" {
		return nil, nil, fmt.Errorf("%s must name the Secret that says who may send to the sink", program.EnvIngressSecret)
	}
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, nil, fmt.Errorf("making the API client: %w", err)
	}
	gate := receiver.NewGate(token.NewVerifier(token.FromAPIServer(core.RESTClient())))
	return gate, func(ctx context.Context) {
		var watch sync.WaitGroup
		defer watch.Wait()
		watch.Go(func() { kubernetes.WatchSecret(ctx, core.Secrets(namespace), secret, gate.Configure, gate.MarkStale) })
		var logged lease.Condition
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			gate.RefreshKeys(ctx)
			fault := gate.Fault()
			logGateFault(ctx, logged, fault)
			logged = fault
		}, token.RetryAfter)
	}, nil
}

// awaitGate keeps a pod that would refuse all events from taking over. It is false if the context ends first.
func awaitGate(ctx context.Context, gate *receiver.Gate) bool {
	return await(ctx, readyPoll, func() bool { return gate.Ready() == nil })
}

func logGateFault(ctx context.Context, before, now lease.Condition) {
	switch {
	case now.Reason == before.Reason:
	case now.Reason != "":
		logging.FromContext(ctx).Warnw("Senders can't be checked as they should be", "reason", now.Reason, "cause", now.Message)
	default:
		logging.FromContext(ctx).Infow("A fault has ended", "reason", before.Reason, "cause", before.Message)
	}
}
