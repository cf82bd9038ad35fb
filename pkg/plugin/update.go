package plugin

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
)

func updateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update NAME",
		Short: "Change a ConsulSource, and wait until it is Ready",
		Long:  "Change a ConsulSource, and wait until it is Ready. Only the settings that you give flags for are changed.\nA flag for a list replaces the whole list, and an empty value clears a setting.",
		Example: `  # Leave out the test services, and also send node events
  kn source consul update consul --exclude 'test-*' --nodes

  # Remove the filter and the extension attribute "team"
  kn source consul update consul --filter '' --ce-override team-`,
		Args: oneArgument("the name of the ConsulSource"), ValidArgsFunction: a.completeSources,
	}
	edits := sourceFlags(cmd)
	waiting := waitFlags(a, cmd)
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		if len(edits.changes) == 0 {
			return errors.New("nothing to change: give at least one flag, such as --exclude")
		}
		if err := c.Sources.Edit(ctx, c.Namespace, args[0], edits.apply); err != nil {
			return err
		}
		return waiting.until(ctx, a.did("updated", target{c.Sources.Resource, c.Namespace, args[0]}))
	})
	return cmd
}
