package plugin

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

func listCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List ConsulSources", Args: cobra.NoArgs,
		Example: `  # List the sources in all namespaces
  kn source consul list -A

  # Print those in the current namespace as YAML
  kn source consul list -o yaml`,
	}
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "List the ConsulSources in all namespaces")
	selector := cmd.Flags().StringP("selector", "l", "", "A label `selector`, such as team=payments")
	noHeaders := cmd.Flags().Bool("no-headers", false, "Don't print the header line")
	output := kubectlOutputFlags(cmd)
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, _ []string) error {
		namespace := c.Namespace
		firstColumn := 1
		if *everywhere {
			namespace = metav1.NamespaceAll
			firstColumn = 0
		}
		if output.chosen() {
			return output.print(a.Out, func() (runtime.Object, error) { return c.Sources.ListRaw(ctx, namespace, *selector) })
		}
		all, err := c.Sources.List(ctx, namespace, *selector)
		if err != nil {
			return err
		}
		var table terminal.Table
		for _, s := range all {
			ready := cmp.Or(s.Status.GetCondition(apis.ConditionReady), &apis.Condition{Status: "Unknown"})
			if s.Status.ObservedGeneration != s.Generation { // The condition is about an earlier spec.
				ready = &apis.Condition{Status: "Unknown", Reason: "NotYetObserved"}
			}
			table.Add([]string{
				s.Namespace, s.Name, strings.Join(s.Spec.Consul.AllAddresses(), ","), formatSink(s.Spec.Sink),
				fmt.Sprint(s.Status.Services), fmt.Sprint(s.Status.Instances), age(s.CreationTimestamp), string(ready.Status), ready.Reason,
			}[firstColumn:]...)
		}
		header := []string{"NAMESPACE", "NAME", "CONSUL", "SINK", "SERVICES", "INSTANCES", "AGE", "READY", "REASON"}[firstColumn:]
		if *noHeaders {
			header = nil
		}
		table.Print(a.Out, header...)
		if len(table) == 0 {
			fmt.Fprintln(a.ErrOut, "No ConsulSources found.")
		}
		return nil
	})
	return cmd
}
