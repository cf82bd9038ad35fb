package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/proxyless"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const (
	service     = "greeter"
	host        = service + ".service.consul"
	stepTimeout = time.Minute
)

type servers = []*proxyless.Server

// step is a change, and the servers that should share the calls after it.
type step struct {
	title   string
	change  func(context.Context) error
	serving servers
}

type demo struct {
	stack   *stack.Stack
	consul  *consul.Agent
	servers servers
	events  *recorder.Recorder
	caller  *proxyless.Caller
}

func (d *demo) steps() []step {
	one, two := d.servers[0], d.servers[1]
	return []step{
		{
			"Register greeter-1 in Consul, with a health check",
			func(ctx context.Context) error { return one.Register(ctx, d.consul) },
			servers{one},
		},
		{
			"Scale out: register greeter-2",
			func(ctx context.Context) error { return two.Register(ctx, d.consul) },
			servers{one, two},
		},
		{
			"greeter-1 fails its check",
			func(context.Context) error { one.FailCheck(); return nil },
			servers{two},
		},
		{
			"greeter-1 recovers",
			func(context.Context) error { one.PassCheck(); return nil },
			servers{one, two},
		},
		{
			"Scale in: deregister greeter-2",
			func(ctx context.Context) error { return two.Deregister(ctx, d.consul) },
			servers{one},
		},
	}
}

func (d *demo) play(ctx context.Context) error {
	defer d.stop()
	if err := d.prepare(ctx); err != nil {
		return err
	}
	fmt.Printf("\nTwo gRPC servers know only Consul. A client knows only Istio, and keeps calling %s.\n", host)
	fmt.Println("The times count from each step's start, and include the wait for Consul's check, which runs every second.")
	for i, step := range d.steps() {
		fmt.Printf("\n== %d. %s\n", i+1, step.title)
		if err := d.take(ctx, step); err != nil {
			return err
		}
	}
	d.caller.Stop()
	calls := d.caller.Calls()
	if err := calls.Err(); err != nil {
		return err
	}
	fmt.Printf("\nThe client made %d calls, and none failed.\n", len(calls))
	return nil
}

func (d *demo) prepare(ctx context.Context) (err error) {
	for _, id := range []string{"greeter-1", "greeter-2"} {
		server, err := proxyless.Serve(service, id)
		if err != nil {
			return err
		}
		d.servers = append(d.servers, server)
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	d.events, err = d.stack.Record(ctx, stack.SampleNamespace, "demo")
	return err
}

func (d *demo) stop() {
	if d.caller != nil {
		d.caller.Stop()
	}
	for _, server := range d.servers {
		server.Stop()
	}
}

func (d *demo) take(ctx context.Context, s step) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	start := time.Now()
	if err := s.change(ctx); err != nil {
		return err
	}
	if d.caller == nil {
		if err := d.startCaller(ctx, s.serving[0]); err != nil {
			return err
		}
	}
	calls, err := d.caller.WaitSpread(ctx, s.serving...)
	if err := errors.Join(err, d.caller.Calls().Err()); err != nil {
		return err
	}
	event, err := d.events.Wait(ctx, recorder.Since(start), passing(s.serving))
	if err != nil {
		return err
	}

	if err := errors.Join(printEvent(event, start), d.printObjects(ctx)); err != nil {
		return err
	}
	d.printCalls(calls, start)
	return nil
}

// startCaller waits until the mesh has the first server, as calls would fail before that.
func (d *demo) startCaller(ctx context.Context, first *proxyless.Server) error {
	sidecar, err := d.stack.Sidecar(ctx, xds.Options{})
	if err != nil {
		return err
	}
	defer sidecar.Close()
	if _, err := sidecar.WaitUntil(ctx, xds.HasEndpoints(host, first.Endpoint())); err != nil {
		return fmt.Errorf("waiting for istiod to have %s: %w", host, err)
	}
	d.caller, err = proxyless.StartCaller(d.stack.Istiod.XDSAddress, "default", host)
	return err
}

// passing matches the events in which exactly these servers pass their checks.
func passing(want servers) recorder.Match {
	return func(event recorder.Event) bool {
		var state events.Service
		if event.Subject() != service || event.DataAs(&state) != nil {
			return false
		}
		healthy := slices.DeleteFunc(state.Instances, func(i events.Instance) bool { return i.Health != events.Passing })
		return slices.EqualFunc(healthy, want, func(i events.Instance, s *proxyless.Server) bool { return i.ID == s.ID })
	}
}
