package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
	"github.com/eventingconsul/eventing-consul/internal/cli/trigger"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func (a *app) create() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME --address URL",
		Short: "Create a ConsulSource, and wait until it is Ready",
		Long:  "Create a ConsulSource, and wait until it is Ready. Its events go to broker:default, unless --sink says otherwise.",
		Example: `  # Put Consul's services in the mesh
  kn source consul create consul --address https://consul.example:8501 --token-secret consul-token --istio

  # Send the changes of some services to a Knative Service
  kn source consul create payments --address consul.example:8500 --include 'pay-*' --sink ksvc:notifier`,
		Args: one("the name of the ConsulSource"), ValidArgsFunction: cobra.NoFileCompletions,
	}
	edits, waiting := sourceFlags(cmd), a.waitFlags(cmd)
	withIstio := cmd.Flags().Bool("istio", false, "Also make the IstioSink and its Trigger, or join those that exist")
	sinkName := cmd.Flags().String("istio-sink", defaultSink, "The `name` of that IstioSink; implies --istio")
	_ = cmd.MarkFlagRequired("address") // The flag exists.
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		s := &source{ObjectMeta: metav1.ObjectMeta{Name: args[0], Namespace: c.Namespace}}
		s.SetGroupVersionKind(s.GetGroupVersionKind())
		s.Spec.Sink, _ = parseSink("broker:default")
		edits.apply(s)
		bridged := *withIstio || cmd.Flags().Changed("istio-sink")
		if bridged && !trigger.IsBroker(s.Spec.Sink.Ref) {
			return errors.New("--istio makes a Trigger, so --sink must be a Broker")
		}
		if bridged && !*s.Spec.WithDefaults().Services.Enabled {
			return errors.New("--istio needs service events, which --no-services turns off")
		}
		if err := c.Sources.Create(ctx, s); err != nil {
			return err
		}
		made := []target{a.did("created", target{c.Sources.Resource, s.Namespace, s.Name})}
		if bridged {
			more, err := a.bridge(ctx, c, s, *sinkName)
			if err != nil {
				return fmt.Errorf("the ConsulSource stays, but doesn't reach Istio: %w", err)
			}
			made = append(made, more...)
		}
		return waiting.until(ctx, made...)
	})
	return cmd
}

// bridge gives a source an IstioSink that lists it, and a Trigger that feeds that.
func (a *app) bridge(ctx context.Context, c *cluster.Cluster, s *source, sinkName string) ([]target, error) {
	sink, verb := newSink(sinkName, s), "created"
	err := c.Sinks.Create(ctx, sink)
	if apierrors.IsAlreadyExists(err) {
		listed := sink.Spec.Sources[0]
		err = c.Sinks.Edit(ctx, s.Namespace, sinkName, func(existing *sinks.IstioSink) {
			if sink, verb = existing, "unchanged"; !lists(sink, fullName(s)) {
				sink.Spec.Sources, verb = append(sink.Spec.Sources, listed), "updated"
			}
		})
	}
	if err != nil {
		return nil, err
	}
	made := []target{a.did(verb, target{c.Sinks.Resource, sink.Namespace, sink.Name})}

	wanted := trigger.New(s.Name, *s.Spec.Sink.Ref, sink)
	existing, err := c.Triggers.List(ctx, wanted.Namespace, "")
	if err != nil {
		return nil, err
	}
	// A second Trigger would deliver everything twice.
	for _, t := range existing {
		if faults, unsure := trigger.Starvation([]*trigger.Trigger{t}, s, "any"); t.Feeds(wanted.Spec.Broker, sink) && len(faults) == 0 && !unsure {
			return append(made, a.did("unchanged", target{c.Triggers.Resource, t.Namespace, t.Name})), nil
		}
	}
	if err := c.Triggers.Create(ctx, wanted); err != nil {
		return nil, err
	}
	return append(made, a.did("created", target{c.Triggers.Resource, wanted.Namespace, wanted.Name})), nil
}

func lists(sink *sinks.IstioSink, source string) bool {
	return slices.ContainsFunc(sink.Spec.Sources, func(listed sinks.Source) bool { return listed.In(sink.Namespace).String() == source })
}

// target is an object that a command has dealt with.
type target struct {
	kind            cluster.Resource
	namespace, name string
}

func (a *app) did(verb string, t target) target {
	terminal.Linef(a.Out, "%s '%s' %s in namespace '%s'.", t.kind.Name, t.name, verb, t.namespace)
	return t
}

// waiting is whether to wait for Ready, and for how long.
type waiting struct {
	*app
	enabled bool
	timeout time.Duration
}

func (a *app) waitFlags(cmd *cobra.Command) *waiting {
	w := &waiting{app: a, enabled: true, timeout: 2 * time.Minute}
	toggle(cmd, "wait", "Wait until all is Ready (the default)", func(on bool) { w.enabled = on })
	cmd.Flags().Func("wait-timeout", "How long to wait, in seconds or as a `duration` (default 2m)", func(text string) (err error) {
		w.timeout, err = parseDuration(text)
		return err
	})
	return w
}

func (w *waiting) until(ctx context.Context, targets ...target) error {
	if !w.enabled {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	began := time.Now()
	for _, t := range targets {
		tell := func(news string) {
			terminal.Linef(w.Out, "%6.1fs %s '%s' %s", time.Since(began).Seconds(), t.kind.Name, t.name, news)
		}
		if err := t.kind.WaitReady(ctx, t.namespace, t.name, func(why string) { tell("waits: " + why) }); err != nil {
			return err
		}
		tell("is Ready.")
	}
	return nil
}
