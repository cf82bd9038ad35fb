package plugin

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

func deleteCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "delete NAME...",
		Short: "Delete ConsulSources, leaving their services in the mesh",
		Long: `Delete ConsulSources. An IstioSink keeps a deleted source's services in the mesh, with their last known endpoints,
until you remove the source from its spec.sources.`,
		Example: "  # Stop watching a second datacenter\n  kn source consul delete consul-dc2 -n consul-mesh",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: a.completeSources,
		RunE: a.onCluster(func(ctx context.Context, c *cluster.Cluster, names []string) error {
			// The sinks are only for a hint, which needs no permission of its own.
			sinks, err := c.Sinks.List(ctx, c.Namespace, "")
			if err != nil && !apierrors.IsForbidden(err) {
				terminal.Linef(a.ErrOut, "Note: couldn't check whether an IstioSink keeps the source's services in the mesh: %v", err)
			}
			var errs []error
			for _, name := range names {
				if err := c.Sources.Delete(ctx, c.Namespace, name); err != nil {
					errs = append(errs, err)
					continue
				}
				a.did("deleted", target{c.Sources.Resource, c.Namespace, name})
				for _, sink := range sinks {
					if lists(sink, c.Namespace+"/"+name) {
						terminal.Linef(a.Out, "IstioSink '%s' keeps this source's services in the mesh until you remove the source from its spec.sources.", sink.Name)
					}
				}
			}
			return errors.Join(errs...)
		}),
	}
}
