package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/consul/api"
	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/survey"
	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
)

func (a *app) explain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain SERVICE",
		Short: "Follow one service from Consul to the mesh, and say what stops it",
		Long: `Follow one service from Consul to the mesh, and say what stops it. SERVICE is its name in Consul, or one of its hosts.

Consul is read from this machine, with each source's address and Secrets. Flags and Consul's variables override those.
The exit code is 1 where something is wrong.`,
		Example: `  kn source consul explain web -n consul-mesh

  # Through a port-forward to Consul
  kn source consul explain web --address localhost:8500`,
		Args: one("the name of a Consul service"), ValidArgsFunction: cobra.NoFileCompletions,
	}
	e := &explainer{app: a, edits: &edits{flags: cmd.Flags()}, access: accessFlags(cmd)}
	e.edits.addConsul()
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		e.Cluster = c
		return e.run(ctx, strings.ToLower(strings.TrimSpace(args[0])))
	})
	return cmd
}

// explainer follows one service through every IstioSink of a namespace.
type explainer struct {
	*app
	*cluster.Cluster
	edits  *edits
	access *access

	// findings are what is wrong. Notes are what couldn't be checked, or may be meant.
	findings, notes []string
}

func (e *explainer) find(format string, args ...any) {
	e.findings = appendNew(e.findings, fmt.Sprintf(format, args...))
}

func (e *explainer) note(format string, args ...any) {
	e.notes = appendNew(e.notes, fmt.Sprintf(format, args...))
}

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

func (e *explainer) run(ctx context.Context, asked string) error {
	sinks, err := e.Sinks.List(ctx, e.Namespace, "")
	if err != nil {
		return err
	}
	unlisted, err := e.Sources.List(ctx, e.Namespace, "")
	if err != nil {
		return err
	}
	if len(sinks) == 0 {
		return fmt.Errorf("the namespace %q has %d ConsulSources and no IstioSink, so nothing in it writes to the mesh: -n names the sink's namespace", e.Namespace, len(unlisted))
	}
	for i, sink := range sinks {
		if i > 0 {
			fmt.Fprintln(e.Out)
		}
		mesh, err := e.readMesh(ctx, sink, asked)
		if err != nil {
			return err
		}
		terminal.Linef(e.Out, "Service %q, through IstioSink %s/%s", mesh.service, sink.Namespace, sink.Name)
		feeding := e.followPath(ctx, sink, mesh.service)
		e.compare(mesh, e.readConsul(ctx, feeding, mesh.service))
		unlisted = slices.DeleteFunc(unlisted, func(s *source) bool { return lists(sink, fullName(s)) })
	}
	for _, s := range unlisted {
		e.note("No IstioSink of this namespace lists ConsulSource %s.", s.Name)
	}
	e.printLines("Notes", e.notes)
	if e.printLines("Findings", e.findings); len(e.findings) > 0 {
		return errors.New("the service doesn't reach the mesh as it should: see the findings")
	}
	fmt.Fprintln(e.Out, "\nFound nothing wrong.")
	return nil
}

func (e *explainer) printLines(title string, lines []string) {
	var table terminal.Table
	for _, line := range lines {
		table.Add("- " + line)
	}
	table.Section(e.Out, title)
}

// readConsul gives the catalogs of the sources that can be read from here.
func (e *explainer) readConsul(ctx context.Context, feeding []*source, service string) (catalogs []survey.Catalog) {
	for _, s := range feeding {
		catalog, err := e.readSource(ctx, s, service)
		if err != nil {
			e.note("The Consul of %s can't be read from here, so its instances are not compared: %v", s.Name, hint(err))
			continue
		}
		catalogs = append(catalogs, catalog)
	}
	return catalogs
}

func (e *explainer) readSource(ctx context.Context, original *source, service string) (survey.Catalog, error) {
	s := original.DeepCopy()
	spec := &s.Spec.Consul
	spec.Address = cmp.Or(os.Getenv(api.HTTPAddrEnvName), spec.Address)
	// Another address may be that of another datacenter's agent.
	spec.Datacenter = cmp.Or(spec.Datacenter, s.Status.Datacenter)
	e.edits.apply(s)
	config, err := e.access.config(s, func(name, key string) ([]byte, error) {
		secret, err := e.Secrets.Get(ctx, s.Namespace, name)
		if err != nil {
			return nil, err
		}
		if len(secret.Data[key]) == 0 {
			return nil, fmt.Errorf("the Secret %q has no entry %q", name, key)
		}
		return secret.Data[key], nil
	})
	if err != nil {
		return survey.Catalog{}, err
	}
	if spec.Address != original.Spec.Consul.Address {
		e.note("The Consul of %s was looked for at %s, in place of %s.", s.Name, config.Address, original.Spec.Consul.Address)
	}
	return survey.Read(ctx, config, s, service)
}
