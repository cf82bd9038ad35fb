package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func printEvent(event recorder.Event, start time.Time) error {
	var state events.Service
	if err := event.DataAs(&state); err != nil {
		return err
	}
	fmt.Printf("CloudEvent %s, after %d ms\n", event.Type(), event.Arrived.Sub(start).Milliseconds())
	for _, instance := range state.Instances {
		fmt.Printf("  %s  %s:%d  %s\n", instance.ID, instance.Address, instance.Port, instance.Health)
	}
	return nil
}

func (d *demo) printObjects(ctx context.Context) error {
	fmt.Println("Istio objects")
	for _, shown := range []struct{ kind, field string }{{"serviceentry", "hosts"}, {"workloadentry", "address"}} {
		objects, err := d.stack.List(ctx, shown.kind, stack.SampleNamespace)
		if err != nil {
			return err
		}
		for _, object := range objects {
			value, _, err := unstructured.NestedFieldNoCopy(object.Object, "spec", shown.field)
			if err != nil {
				return err
			}
			fmt.Printf("  %-13s  %s: %v\n", object.GetKind(), shown.field, value)
		}
	}
	return nil
}

func (d *demo) printCalls(run calls.Log, start time.Time) {
	fmt.Printf("%d calls to %s, after %d ms\n", len(run), d.caller.Target, run[0].Ended.Sub(start).Milliseconds())
	shares := run.Shares()
	for _, server := range d.servers {
		fmt.Printf("  %s  %2d  %s\n", server.ID, shares[server.ID], strings.Repeat("█", shares[server.ID]/2))
	}
}
