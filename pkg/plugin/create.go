package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

func createCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME --address URL",
		Short: "Create a ConsulSource, and wait until it is Ready",
		Long:  "Create a ConsulSource, and wait until it is Ready. Its events go to broker:default, unless --sink says otherwise.",
		Example: `  # Put Consul's services in the mesh
  kn source consul create consul --address https://consul.example:8501 --token-secret consul-token --istio

  # Do the same for every federated datacenter, and include prepared queries
  kn source consul create consul --address https://consul.example:8501 --all-datacenters --queries --istio

  # Send the changes of some services to a Knative Service
  kn source consul create payments --address consul.example:8500 --include 'pay-*' --sink ksvc:notifier`,
		Args: oneArgument("the name of the ConsulSource"), ValidArgsFunction: cobra.NoFileCompletions,
	}
	edits := sourceFlags(cmd)
	waiting := waitFlags(a, cmd)
	withIstio := cmd.Flags().Bool("istio", false, "Also create an IstioSink and its Trigger, or add the source to an existing IstioSink")
	sinkName := cmd.Flags().String("istio-sink", defaultSink, "The `name` of the IstioSink to create or add to; implies --istio")
	everywhere := cmd.Flags().Bool("all-datacenters", false, "Create a source for each federated datacenter: NAME for the agent's own, and NAME-<datacenter> for the others")
	listAddress := cmd.Flags().String("list-address", "", "The `URL` at which this machine reaches Consul to list the datacenters (default: --address)")
	mustHaveFlag(cmd.MarkFlagRequired("address"))
	cmd.MarkFlagsMutuallyExclusive("all-datacenters", "datacenter")
	cmd.MarkFlagsMutuallyExclusive("all-datacenters", "peer")
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) (err error) {
		s := &source{ObjectMeta: metav1.ObjectMeta{Name: args[0], Namespace: c.Namespace}}
		s.SetGroupVersionKind(s.GetGroupVersionKind())
		s.Spec.Sink, err = parseSink("broker:default")
		if err != nil {
			return err
		}
		edits.apply(s)
		bridged := *withIstio || cmd.Flags().Changed("istio-sink")
		switch {
		case bridged && !trigger.IsBroker(s.Spec.Sink.Ref):
			return errors.New("--istio creates a Trigger, so --sink must be a Broker")
		case bridged && !*s.Spec.WithDefaults().Services.Enabled:
			return errors.New("--istio needs service events, which --no-services turns off")
		case *listAddress != "" && !*everywhere:
			return errors.New("--list-address is only for --all-datacenters")
		}
		wanted := []*source{s}
		existing := map[string]*source{}
		if *everywhere {
			wanted, err = perDatacenter(ctx, c, s, *listAddress)
			if err != nil {
				return err
			}
			if bridged && len(wanted) > maxSinkSources {
				return fmt.Errorf("there are %d datacenters, but an IstioSink can have at most %d sources", len(wanted), maxSinkSources)
			}
			existing, err = existingSources(ctx, c, wanted)
			if err != nil {
				return err
			}
		}
		var made, shared []target
		for _, s := range wanted {
			verb := "created"
			if found := existing[s.Name]; found != nil {
				s = found
				verb = "unchanged"
			} else if err := c.Sources.Create(ctx, s); err != nil {
				return err
			}
			made = append(made, a.did(verb, target{c.Sources.Resource, s.Namespace, s.Name}))
			if !bridged {
				continue
			}
			if !trigger.IsBroker(s.Spec.Sink.Ref) {
				return fmt.Errorf("ConsulSource %s already exists and doesn't send to a Broker, so --istio can't create its Trigger", s.Name)
			}
			more, err := bridge(ctx, a, c, s, *sinkName)
			if err != nil {
				return fmt.Errorf("the ConsulSource exists, but connecting it to Istio failed: %w", err)
			}
			shared = append(shared, slices.DeleteFunc(more, func(t target) bool { return slices.Contains(shared, t) })...)
		}
		return waiting.until(ctx, append(made, shared...)...)
	})
	return cmd
}
