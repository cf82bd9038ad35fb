// Command demo shows real gRPC calls following a service in Consul, on a stack of its own.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/klog/v2"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func main() {
	log.SetFlags(0)
	klog.SetLogger(klog.Logger{}) // Informers would report the shutdown as errors.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	fmt.Println("Building the product, and starting Kubernetes, istiod and a Broker")
	s, err := stack.StartWithProduct(ctx, stack.Options{})
	if err != nil {
		return err
	}
	defer s.Stop()
	fmt.Println("Starting Consul and config/samples/quickstart.yaml, with", s.BrokerKind())
	bridge, err := s.StartSample(ctx, consul.Options{TLS: true}, sinks.OutputKubernetes)
	if err != nil {
		return err
	}

	d := demo{stack: s, consul: bridge.Consul}
	if err := d.play(ctx); err != nil {
		return fmt.Errorf("%w\n%s", err, s.Pods.Tails(stack.SampleNamespace, 20))
	}
	fmt.Println("Cleaning up. `make up` starts a stack that stays.")
	return nil
}
