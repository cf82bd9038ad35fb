package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/trigger"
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
		Args: oneArgument("the name of the ConsulSource"), ValidArgsFunction: cobra.NoFileCompletions,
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
