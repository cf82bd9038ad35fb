package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
)

func (a *app) delete() *cobra.Command {
	return &cobra.Command{
		Use:     "delete NAME...",
		Short:   "Delete ConsulSources, leaving their entries in the mesh",
		Example: "  kn source consul delete consul",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: a.completeSources,
		RunE: a.onCluster(func(ctx context.Context, c *cluster.Cluster, names []string) error {
			sinks, _ := c.Sinks.List(ctx, c.Namespace, "") // Only for a hint, which needs no permission of its own.
			var errs []error
			for _, name := range names {
				if err := c.Sources.Delete(ctx, c.Namespace, name); err != nil {
					errs = append(errs, err)
					continue
				}
				a.did("deleted", target{c.Sources.Resource, c.Namespace, name})
				for _, sink := range sinks {
					if lists(sink, c.Namespace+"/"+name) {
						terminal.Linef(a.Out, "IstioSink '%s' keeps its entries for as long as it lists it.", sink.Name)
					}
				}
			}
			return errors.Join(errs...)
		}),
	}
}
