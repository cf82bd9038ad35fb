package plugin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

func describeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "describe NAME", Short: "Show a ConsulSource's settings, conditions and problems",
		Example: `  # Find out why a source isn't Ready
  kn source consul describe consul -n consul-mesh

  # Print the URL that it sends events to
  kn source consul describe consul -o jsonpath='{.status.sinkUri}'`,
		Args: oneArgument("the name of the ConsulSource"), ValidArgsFunction: a.completeSources,
	}
	output := kubectlOutputFlags(cmd)
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		if output.chosen() {
			return output.print(a.Out, func() (runtime.Object, error) { return c.Sources.GetRaw(ctx, c.Namespace, args[0]) })
		}
		s, err := c.Sources.Get(ctx, c.Namespace, args[0])
		if err != nil {
			return err
		}
		settingsTable(s).Print(a.Out)
		var conditions terminal.Table
		for _, condition := range s.Status.Conditions {
			conditions.Add(string(condition.Type), string(condition.Status), age(condition.LastTransitionTime.Inner), condition.Reason, condition.Message)
		}
		conditions.Section(a.Out, "Conditions", "TYPE", "STATUS", "AGE", "REASON", "MESSAGE")
		printProblems(a.Out, fmt.Sprintf("Problems (%d of %d)", len(s.Status.Problems), s.Status.ProblemCount), s.Status.Problems)
		return nil
	})
	return cmd
}

func settingsTable(s *source) (table terminal.Table) {
	add := func(name, value string) {
		if value != "" {
			table.Add(name+":", value)
		}
	}
	spec := s.Spec.WithDefaults()
	tls := cmp.Or(spec.Consul.TLS, &sources.TLS{})
	add("Name", s.Name)
	add("Namespace", s.Namespace)
	add("Labels", pairs(s.Labels))
	add("Age", age(s.CreationTimestamp))
	add("Consul", join(spec.Consul.AllAddresses()))
	add("Datacenter", cmp.Or(s.Status.Datacenter, spec.Consul.Datacenter))
	add("Consul namespace", spec.Consul.Namespace)
	add("Partition", spec.Consul.Partition)
	add("Peer", spec.Consul.Peer)
	add("Auth method", cmp.Or(spec.Consul.Login, &sources.Login{}).AuthMethod)
	add("Token Secret", formatSecret(spec.Consul.Token))
	add("CA Secret", formatSecret(tls.CACert))
	add("Client cert Secret", string(tls.ClientCertSecret))
	add("TLS server name", tls.ServerName)
	add("Watches", join(watched(spec)))
	add("Include", join(spec.Services.Include))
	add("Exclude", join(spec.Services.Exclude))
	add("Tags", join(spec.Services.Tags))
	add("Filter", spec.Services.Filter)
	add("Query names", join(cmp.Or(spec.Queries, &sources.QueryWatch{}).Names))
	add("Resync period", spec.ResyncPeriod.Duration.String())
	add("Sink", formatSink(s.Spec.Sink))
	add("Sink URL", s.Status.SinkURI.URL().Redacted())
	if overrides := s.Spec.CloudEventOverrides; overrides != nil {
		add("Extensions", pairs(overrides.Extensions))
	}
	add("Services", fmt.Sprint(s.Status.Services))
	add("Instances", fmt.Sprint(s.Status.Instances))
	return table
}

func watched(spec sources.Watches) (names []string) {
	for name, on := range map[string]bool{
		"services": *spec.Services.Enabled, "queries": spec.Queries != nil, "nodes": spec.Nodes != nil, "checks": spec.Checks != nil, "events": spec.Events != nil,
	} {
		if on {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, watch := range spec.Keys {
		if watch.Key != "" {
			names = append(names, "key "+watch.Key)
		} else {
			names = append(names, "keys under "+watch.Prefix)
		}
	}
	return names
}

func formatSecret(secret *sources.SecretKey) string {
	if secret == nil {
		return ""
	}
	return string(secret.Name) + ":" + secret.Key
}

func pairs(entries map[string]string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all = append(all, key+"="+entries[key])
	}
	return join(all)
}
