package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func printEvent(event recorder.Event, start time.Time) {
	fmt.Printf("CloudEvent, after %d ms\n", event.Arrived.Sub(start).Milliseconds())
	fmt.Printf("  type     %s\n  source   %s\n  subject  %s\n", event.Type(), event.Source(), event.Subject())
	fmt.Printf("  data     %s\n", event.Data())
}

func (d *demo) printObjects(ctx context.Context) error {
	fmt.Println("Istio objects")
	for _, kind := range []string{"serviceentry", "workloadentry"} {
		objects, err := d.stack.List(ctx, kind, stack.SampleNamespace)
		if err != nil {
			return err
		}
		for _, object := range objects {
			spec, err := json.Marshal(object.Object["spec"])
			if err != nil {
				return err
			}
			fmt.Printf("  %s %s\n    %s\n", object.GetKind(), object.GetName(), spec)
		}
	}
	return nil
}
