package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/cluster"
	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
	"github.com/eventingconsul/eventing-consul/internal/consulname"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func (a *app) explain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain NAME",
		Short: "Follow one service from Consul to the mesh, and say what stops it",
		Long: `Follow one service from Consul to the mesh, and say what stops it. NAME is the service's name in Consul,
or a name as a caller dials it: a host, a host:port or a URL.

Consul is read from this machine, with each source's address and Secrets. Flags and Consul's variables override those.
The exit code is 1 where something is wrong.`,
		Example: `  kn source consul explain web -n consul-mesh

  # Does this name and port work in the mesh?
  kn source consul explain primary.db.service.dc1.consul:5432

  # Through a port-forward to Consul
  kn source consul explain web --address localhost:8500`,
		Args: oneArgument("the name of a Consul service, or a name that callers dial"), ValidArgsFunction: cobra.NoFileCompletions,
	}
	e := &explainer{app: a, edits: &edits{flags: cmd.Flags()}, access: accessFlags(cmd)}
	e.edits.addConsul()
	cmd.Flags().StringVar(&e.istioNamespace, "istio-namespace", "istio-system", "The `namespace` that has Istio's mesh config")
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

	istioNamespace string
	// isConfined means that the mesh config keeps the namespace's hosts from the ambient callers of all others.
	isConfined bool
	// servedEntries are the WorkloadEntries of the sinks whose output is MCP.
	servedEntries []*istio.WorkloadEntry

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

// nameOf adds the namespace of an object that is elsewhere, since names such as "default" recur.
func (e *explainer) nameOf(namespace, name string) string {
	if namespace == e.Namespace {
		return name
	}
	return namespace + "/" + name
}

func (e *explainer) run(ctx context.Context, asked string) error {
	all, err := e.Sinks.List(ctx, e.Namespace, "")
	if err != nil {
		return err
	}
	sources, err := e.Sources.List(ctx, e.Namespace, "")
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return fmt.Errorf("the namespace %q has %d ConsulSources and no IstioSink, so nothing in it writes to the mesh: -n names the sink's namespace", e.Namespace, len(sources))
	}
	e.checkMeshConfig(ctx, slices.ContainsFunc(all, isServed))
	if err := e.followSinks(ctx, all, datacentersOf(sources), asked); err != nil {
		return err
	}
	for _, s := range sources {
		if !slices.ContainsFunc(all, func(sink *sinks.IstioSink) bool { return lists(sink, fullName(s)) }) {
			e.note("No IstioSink of this namespace lists ConsulSource %s.", s.Name)
		}
	}
	e.printLines("Notes", e.notes)
	e.printLines("Findings", e.findings)
	if len(e.findings) > 0 {
		return errors.New("the service doesn't reach the mesh as it should: see the findings")
	}
	fmt.Fprintln(e.Out, "\nFound nothing wrong.")
	return nil
}

func (e *explainer) followSinks(ctx context.Context, all []*sinks.IstioSink, datacenters []string, asked string) error {
	hosts, err := e.readHosts(ctx, all)
	if err != nil {
		return err
	}
	q, err := questionOf(asked, all, hosts, datacenters)
	if err != nil {
		return err
	}
	if _, isConsuls := consulname.Parse(q.service); isConsuls {
		e.note("Of Consul's names, only those of services and prepared queries get hosts.")
	}
	service, failing := q.service, 0
	var unrouted []string
	for i, sink := range all {
		if i > 0 {
			fmt.Fprintln(e.Out)
		}
		mesh, err := e.readMesh(ctx, sink, service, hosts)
		if err != nil {
			return err
		}
		terminal.Linef(e.Out, "Service %q, through IstioSink %s/%s", service, sink.Namespace, sink.Name)
		catalogs := e.readConsul(ctx, e.followPath(ctx, sink, service), mesh)
		comparison, isValid := e.compare(mesh, catalogs)
		before := len(unrouted)
		if why := whyUnrouted(mesh, catalogs); why != "" && mesh.hasPods() {
			e.note("%s Its host also selects pods, which are not checked.", why)
		} else if why != "" {
			unrouted = append(unrouted, why)
		}
		if q.Host != "" && isValid {
			if why := e.answerName(q, mesh, comparison); why != "" {
				unrouted = append(unrouted, why)
			}
		}
		if len(unrouted) > before {
			failing++
		}
	}
	// Sinks may divide the services among them, so one that routes this service is enough.
	tell := e.note
	if failing == len(all) {
		tell = e.find
	}
	for _, why := range unrouted {
		tell("%s", why)
	}
	return nil
}

func (e *explainer) printLines(title string, lines []string) {
	var table terminal.Table
	for _, line := range lines {
		table.Add("- " + line)
	}
	table.Section(e.Out, title)
}
