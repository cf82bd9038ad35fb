// Package plugin is the commands of the kn plugin.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// app is what all commands share.
type app struct {
	genericiooptions.IOStreams
	kube *genericclioptions.ConfigFlags
}

// Run runs one command line, and gives its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	root := NewCommand(streams)
	root.SetArgs(args)
	// The commands say for themselves what the adapter would log.
	err := root.ExecuteContext(logging.WithLogger(ctx, zap.NewNop().Sugar()))
	if err == nil {
		return 0
	}
	for line := range strings.Lines("Error: " + err.Error()) {
		terminal.Linef(streams.ErrOut, "%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  "))
	}
	return 1
}

// NewCommand gives the plugin's command with all its subcommands.
func NewCommand(streams genericiooptions.IOStreams) *cobra.Command {
	// Only these, as kubectl's --token and --client-key would be taken for Consul's.
	a := &app{IOStreams: streams, kube: &genericclioptions.ConfigFlags{
		KubeConfig: new(""), Context: new(""), ClusterName: new(""), Namespace: new(""), Timeout: new("30s"),
		Impersonate: new(""), ImpersonateUID: new(""), ImpersonateGroup: &[]string{},
	}}
	root := &cobra.Command{
		Use:         "kn-source-consul",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kn source consul"},
		Short:       "Manage ConsulSources, and see what they put in an Istio mesh",
		Long: `Manage ConsulSources, and see what they put in an Istio mesh. It also runs without kn, as kn-source-consul.

The commands preview, watch and explain read Consul from this machine. They take each setting from its flag, or else
from the variable that the consul command uses, or else from the ConsulSource. An address in a file wins over
CONSUL_HTTP_ADDR. With a token, an address with no scheme means HTTPS, unless it is loopback.`,
		Example: `  # Preview the hosts that the mesh would get, and then create the bridge
  kn source consul preview --address https://consul.example:8501
  kn source consul create consul --address https://consul.example:8501 --istio`,
		Version:      program.Version(),
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	a.kube.AddFlags(root.PersistentFlags())
	root.AddCommand(createCommand(a), updateCommand(a), deleteCommand(a), listCommand(a), describeCommand(a), previewCommand(a), statusCommand(a), explainCommand(a), watchCommand(a), versionCommand(a))
	return root
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the plugin's version", Example: "  kn source consul version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprintln(a.Out, program.Version()) },
	}
}

func (a *app) cluster() (*cluster.Cluster, error) {
	loader := a.kube.ToRawKubeConfigLoader()
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, err
	}
	// With no kubeconfig the library would try localhost:8080, which has long been no cluster's address.
	files, err := loader.RawConfig()
	if err != nil {
		return nil, err
	}
	if len(files.Clusters) == 0 && config.Host == clientcmd.ClusterDefaults.Server {
		return nil, errors.New("no cluster is configured: set KUBECONFIG or --kubeconfig")
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	config.QPS = -1 // The requests are few and come one by one.
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return cluster.New(client, namespace), nil
}

// onCluster makes a command's RunE of a function that needs the cluster.
func (a *app) onCluster(run func(ctx context.Context, c *cluster.Cluster, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.cluster()
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

func (a *app) completeSources(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	failed := func(err error) ([]string, cobra.ShellCompDirective) {
		cobra.CompDebugln(err.Error(), false) // A shell has nowhere to show it, so it goes to cobra's debug file.
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	c, err := a.cluster()
	if err != nil {
		return failed(err)
	}
	list, err := c.Sources.List(cmd.Context(), c.Namespace, "")
	if err != nil {
		return failed(err)
	}
	for _, source := range list {
		names = append(names, source.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) did(verb string, t target) target {
	terminal.Linef(a.Out, "%s '%s' %s in namespace '%s'.", t.kind.Name, t.name, verb, t.namespace)
	return t
}
