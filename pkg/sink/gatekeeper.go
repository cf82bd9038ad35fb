package sink

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/token"
)

// gatekeeper keeps a pod's gate up to date with the sink's ingress Secret and the cluster's keys. A standby has one too.
type gatekeeper struct {
	gate    *receiver.Gate
	secrets coreclient.SecretInterface
	secret  string
	// logged has the reasons of the gate's faults.
	logged logonce.Set[string]
}

func newGatekeeper(config *rest.Config, namespace string) (*gatekeeper, error) {
	secret := os.Getenv(program.EnvIngressSecret)
	if secret == "" {
		return nil, fmt.Errorf("%s must name the Secret that says who may send to the sink", program.EnvIngressSecret)
	}
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client: %w", err)
	}
	gate := receiver.NewGate(token.NewVerifier(token.FromAPIServer(core.RESTClient())))
	return &gatekeeper{gate: gate, secrets: core.Secrets(namespace), secret: secret}, nil
}

// run works until the context ends.
func (k *gatekeeper) run(ctx context.Context) {
	var watch sync.WaitGroup
	defer watch.Wait()
	watch.Go(func() { kubernetes.WatchSecret(ctx, k.secrets, k.secret, k.gate.Configure, k.gate.MarkStale) })
	for ctx.Err() == nil {
		changed := k.gate.Changed()
		k.gate.RefreshKeys(ctx)
		k.logFaults(ctx)
		select {
		case <-changed:
		case <-time.After(token.RetryAfter): // The keys may be due, or a fetch of them may need a retry.
		case <-ctx.Done():
		}
	}
}

func (k *gatekeeper) logFaults(ctx context.Context) {
	var lasting []string
	for _, fault := range k.gate.Faults() {
		lasting = append(lasting, fault.Reason)
		if k.logged.Begin(fault.Reason) {
			logging.FromContext(ctx).Warnw("Senders can't be checked as they should be", "reason", fault.Reason, "cause", fault.Message)
		}
	}
	for _, reason := range k.logged.EndAllBut(lasting...) {
		logging.FromContext(ctx).Infow("A fault has ended", "reason", reason)
	}
}
