package stack

import (
	"context"
	"fmt"
	"net/http"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

const (
	brokerManifest = `{apiVersion: eventing.knative.dev/v1, kind: Broker, metadata: {name: default}}`

	triggerManifest = `
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata: {name: %[1]q}
spec:
  broker: default
  subscriber: {ref: {apiVersion: v1, kind: Service, name: %[1]q}}
`
)

// Broker names the default Broker of a namespace.
func Broker(namespace string) kube.Ref {
	return kube.Ref{Kind: "broker", Namespace: namespace, Name: "default"}
}

// BrokerKind says, for people, which Broker is in use.
func (s *Stack) BrokerKind() string {
	if s.knativeDir != "" {
		return "Knative's channel-based Broker"
	}
	return "a stand-in Broker (set KNATIVE_DIR for Knative's own)"
}

// ApplyBroker creates a namespace with a default Broker.
func (s *Stack) ApplyBroker(ctx context.Context, namespace string) error {
	if err := s.ApplyNamespace(ctx, namespace); err != nil {
		return err
	}
	return s.ApplyYAML(ctx, namespace, brokerManifest)
}

// Subscribe serves handler as a Service, gives that a Trigger of the same name on the default
// Broker, and waits until it is Ready. The patches change the Trigger.
func (s *Stack) Subscribe(ctx context.Context, namespace, name string, handler http.Handler, patches ...string) error {
	if _, err := s.Proxy.Expose(ctx, namespace, name, handler); err != nil {
		return err
	}
	if err := s.ApplyYAML(ctx, namespace, fmt.Sprintf(triggerManifest, name), patches...); err != nil {
		return err
	}
	return s.WaitReady(ctx, kube.Ref{Kind: "trigger", Namespace: namespace, Name: name})
}

// Record subscribes a new recorder.
func (s *Stack) Record(ctx context.Context, namespace, name string, patches ...string) (*recorder.Recorder, error) {
	events := &recorder.Recorder{}
	return events, s.Subscribe(ctx, namespace, name, events, patches...)
}

// BrokerDown drops every pod's connection to a namespace's default Broker until up is called. It
// works with either kind of Broker, and leaves other namespaces alone.
func (s *Stack) BrokerDown(ctx context.Context, namespace string) (up func(), err error) {
	url, err := s.URL(ctx, Broker(namespace))
	if err != nil {
		return nil, err
	}
	return s.Proxy.Cut(url), nil
}
