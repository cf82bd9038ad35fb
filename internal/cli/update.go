package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
)

func (a *app) update() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update NAME",
		Short: "Change a ConsulSource, and wait until it is Ready",
		Long:  "Change a ConsulSource, and wait until it is Ready. Only what the flags name changes. A list is replaced, and an empty value clears a setting.",
		Example: `  # Watch fewer services, and nodes too
  kn source consul update consul --exclude 'test-*' --nodes

  # Drop the filter and an extension
  kn source consul update consul --filter '' --ce-override team-`,
		Args: oneArgument("the name of the ConsulSource"), ValidArgsFunction: a.completeSources,
	}
	edits, waiting := sourceFlags(cmd), a.waitFlags(cmd)
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		if len(edits.changes) == 0 {
			return errors.New("no flag says what to change")
		}
		if err := c.Sources.Edit(ctx, c.Namespace, args[0], edits.apply); err != nil {
			return err
		}
		return waiting.until(ctx, a.did("updated", target{c.Sources.Resource, c.Namespace, args[0]}))
	})
	return cmd
}
