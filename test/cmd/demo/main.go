// Command demo follows one service from Consul to a sidecar, on a stack of its own.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hashicorp/consul/api"
	"k8s.io/klog/v2"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const (
	service     = "web"
	host        = service + ".service.consul"
	stepTimeout = time.Minute
)

var (
	first  = consul.Instance{Service: service, ID: "web-1", Address: "192.0.2.1", Port: 8080, Tags: []string{"version|v1"}, Meta: map[string]string{"protocol": "http"}}
	second = consul.Instance{Service: service, ID: "web-2", Address: "192.0.2.2", Port: 8080, Tags: []string{"version|v2"}, Meta: first.Meta}
)

type step struct {
	title     string
	change    func(*consul.Agent, context.Context, ...consul.Instance) error
	instances []consul.Instance
	event     string
	endpoints []string
}

var steps = []step{
	{"Register a service", (*consul.Agent).Register, []consul.Instance{first}, "service.registered", []string{first.Endpoint()}},
	{"Scale it to two instances", (*consul.Agent).Register, []consul.Instance{second}, "service.updated", []string{first.Endpoint(), second.Endpoint()}},
	{"Fail the first one's check", (*consul.Agent).Register, []consul.Instance{first.WithStatus(api.HealthCritical)}, "service.updated", []string{second.Endpoint()}},
	{"Deregister the service", (*consul.Agent).Deregister, []consul.Instance{first, second}, "service.deregistered", nil},
}

type demo struct {
	stack   *stack.Stack
	consul  *consul.Agent
	events  *recorder.Recorder
	sidecar *xds.Client
}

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
	bridge, err := s.StartSample(ctx, consul.Options{TLS: true})
	if err != nil {
		return err
	}

	d := demo{stack: s, consul: bridge.Consul}
	if err := d.observe(ctx); err != nil {
		return err
	}
	defer d.sidecar.Close()
	for i, step := range steps {
		fmt.Printf("\n== %d. %s\n", i+1, step.title)
		if err := d.take(ctx, step); err != nil {
			return fmt.Errorf("%w\n%s", err, s.Pods.Tails(stack.SampleNamespace, 20))
		}
	}
	fmt.Println("\nCleaning up. `make up` starts a stack that stays.")
	return nil
}

func (d *demo) observe(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if d.events, err = d.stack.Record(ctx, stack.SampleNamespace, "demo"); err != nil {
		return err
	}
	if d.sidecar, err = d.stack.Sidecar(ctx, xds.Options{}); err != nil {
		return err
	}
	return nil
}

func (d *demo) take(ctx context.Context, s step) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	pushed := d.sidecar.Expect(xds.HasEndpoints(host, s.endpoints...))
	start := time.Now()
	if err := s.change(d.consul, ctx, s.instances...); err != nil {
		return err
	}
	arrived, err := pushed.Wait(ctx)
	if err != nil {
		return fmt.Errorf("waiting for istiod: %w", err)
	}
	event, err := d.events.Wait(ctx, recorder.Is(s.event, service), recorder.Since(start))
	if err != nil {
		return err
	}

	printEvent(event, start)
	if err := d.printObjects(ctx); err != nil {
		return err
	}
	fmt.Printf("xDS, after %d ms\n  %s → %v\n", arrived.Sub(start).Milliseconds(), host, d.sidecar.View().Addresses(host))
	return nil
}
