package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

// admitInterval is well within the time for which a Broker retries a delivery by default.
const admitInterval = 500 * time.Millisecond

// senders are Knative's Deployments that post to subscribers and to dead-letter sinks.
var senders = []string{"mt-broker-filter", "imc-dispatcher"}

// admission is a loopback address that a pod's network has been opened to.
type admission struct {
	network *process.Network
	address string
}

// ReachLoopbackSubscribers lets Knative's Broker deliver to the loopback addresses that Triggers name, until ctx ends.
// Its pods each have a loopback of their own, so those addresses are forwarded to ours. The stand-in needs nothing.
func (s *Stack) ReachLoopbackSubscribers(ctx context.Context, report func(error)) {
	if s.knativeDir == "" {
		return
	}
	tried := map[admission]bool{}
	for {
		if err := s.admitSubscribers(ctx, tried); err != nil && ctx.Err() == nil {
			report(err)
		}
		select {
		case <-time.After(admitInterval):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Stack) admitSubscribers(ctx context.Context, tried map[admission]bool) error {
	triggers, err := s.List(ctx, "trigger", "")
	addresses := loopbackDestinations(triggers)
	if len(addresses) == 0 {
		return err
	}
	for _, deployment := range senders {
		pods, listErr := s.Pods.OfDeployment(ctx, knative.Namespace, deployment)
		err = errors.Join(err, listErr)
		for _, pod := range pods {
			if !pod.Ready() { // It may not have bound its own ports yet.
				continue
			}
			for _, address := range addresses {
				a := admission{pod.Process.Network(), address}
				if tried[a] {
					continue
				}
				tried[a] = true
				if admitErr := a.network.Admit(address); admitErr != nil {
					err = errors.Join(err, fmt.Errorf("%s can't deliver to %s, so give that subscriber another port: %w", deployment, address, admitErr))
				}
			}
		}
	}
	return err
}

// loopbackDestinations returns the host:port of each subscriber and dead-letter sink that is on loopback.
func loopbackDestinations(triggers []kube.Object) (addresses []string) {
	for _, trigger := range triggers {
		for _, field := range []string{"subscriberUri", "deadLetterSinkUri"} {
			uri, _, _ := unstructured.NestedString(trigger.Object, "status", field)
			if address := addressOf(uri); loopback.Has(address) && !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// addressOf returns a URI's host:port, or nothing for a URI that Knative couldn't deliver to either.
func addressOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	host := parsed.Hostname()
	if host == "localhost" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, cmp.Or(parsed.Port(), parsed.Scheme))
}
