package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

func explainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain (NAME | --all)",
		Short: "Trace a service from Consul to the mesh, and report what is wrong",
		Long: `Trace a service from Consul to the mesh, and report what is wrong. NAME is the service's name in Consul, or a name as
a caller dials it: a host, a host:port or a URL. With --all, it compares all of Consul with the mesh, and names each
service that differs.

The exit code is 1 if something is wrong, or if the command couldn't tell, as when it can't read Consul. A setting that
it advises belongs in a rule for the service, and has been tried with the sink's own code.

Consul is read from this machine, with each source's address and Secrets. Flags and Consul's environment variables
override those. The command sends no DNS query and asks no proxy, so it doesn't reflect an agent's only_passing.

In a team's namespace, the trace starts at the service's ServiceClaim. If you may not read the bridge's namespace, it
goes by what the sink reports there.`,
		Example: `  # Why doesn't the service web get traffic?
  kn source consul explain web -n consul-mesh

  # Does this name and port work in the mesh?
  kn source consul explain primary.db.service.dc1.consul:5432

  # Does it work from this pod, with the traffic that its sidecar captures?
  kn source consul explain db.service.consul:5432 --from shop/cart-7d9f8
  # Is any service out of date?
  kn source consul explain --all -o json

  # Reach Consul through a port-forward
  kn source consul explain web --address localhost:8500`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	all := cmd.Flags().Bool("all", false, "Compare every Consul service with the mesh")
	format := outputFlag(cmd, "json")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case *all && len(args) > 0:
			return errors.New("--all takes no name")
		case *all && cmd.Flags().Changed("from"):
			return errors.New("--from needs a name, and doesn't go with --all")
		case *all:
			return nil
		case *format != "":
			return errors.New("-o needs --all")
		}
		return oneArgument("the name of a Consul service, a name that callers dial, or --all")(cmd, args)
	}
	e := &explainer{app: a, edits: &edits{flags: cmd.Flags()}, access: accessFlags(cmd)}
	addConsulFlags(e.edits)
	addIstioNamespaceFlag(cmd, e)
	cmd.Flags().StringVar(&e.from, "from", "", "Also check that this `pod`, as NAME or NAMESPACE/NAME, can call the hosts")
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		e.Cluster = c
		if *all {
			return auditor{e}.run(ctx, *format)
		}
		return e.run(ctx, strings.ToLower(strings.TrimSpace(args[0])))
	})
	return cmd
}

func addIstioNamespaceFlag(cmd *cobra.Command, e *explainer) {
	cmd.Flags().StringVar(&e.istioNamespace, "istio-namespace", "istio-system", "The `namespace` that has Istio's mesh config")
}

// explainer follows one service through every IstioSink of a namespace.
type explainer struct {
	*app
	*cluster.Cluster
	edits  *edits
	access *access

	istioNamespace string
	// from names the pod that calls, if any, and caller is that pod once it is read.
	from   string
	caller *caller
	// sinks are those of the namespace.
	sinks []*sinks.IstioSink
	// isConfined means that the mesh config keeps the namespace's hosts from the ambient callers of all others.
	isConfined bool

	// findings are what is wrong, and doubts what keeps it from telling whether the call works. Either is a failure.
	// Notes are what may be meant, and the checks beside that question which it couldn't make.
	findings, doubts, notes []string
	// scope narrows the claim that nothing is wrong.
	scope string
}

func (e *explainer) find(format string, args ...any) {
	e.findings = appendNew(e.findings, fmt.Sprintf(format, args...))
}

func (e *explainer) doubt(format string, args ...any) {
	e.doubts = appendNew(e.doubts, fmt.Sprintf(format, args...))
}

// findStale makes a finding of each problem that keeps a service from following Consul, even if it is right just now.
func (e *explainer) findStale(service string, problems []common.Problem) {
	for _, p := range problems {
		if problem.IsStale(p.Reason) && p.Service == problem.New(service, "", "").Service {
			e.find("%s: %s.", p.Reason, p.Message)
		}
	}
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

func (e *explainer) consul() consulReader { return consulReader{e} }

// nameOf adds the namespace of an object that is elsewhere, since names such as "default" recur.
func (e *explainer) nameOf(namespace, name string) string {
	if namespace == e.Namespace {
		return name
	}
	return namespace + "/" + name
}

func (e *explainer) run(ctx context.Context, asked string) error {
	if e.from != "" {
		var err error
		e.caller, err = readCaller(ctx, e.Cluster, e.from)
		if err != nil {
			return err
		}
	}
	all, err := e.Sinks.List(ctx, e.Namespace, "")
	if len(all) > 0 {
		err = e.explainSinks(ctx, all, asked)
	} else if claims, claimsErr := e.Claims.List(ctx, e.Namespace, ""); len(claims) > 0 {
		err = explainClaims(ctx, e, claims, asked)
	} else if err == nil {
		err = e.whyNoSink(ctx, claimsErr)
	}
	if err != nil {
		return err
	}
	e.printLines("Notes", e.notes)
	e.printLines("Couldn't tell", e.doubts)
	e.printLines("Findings", e.findings)
	if len(e.findings) > 0 {
		return errors.New("the service doesn't reach the mesh as it should: see the findings")
	}
	if len(e.doubts) > 0 {
		return errors.New("couldn't tell whether the service reaches the mesh as it should")
	}
	fmt.Fprintf(e.Out, "\nFound nothing wrong%s.\n", e.scope)
	return nil
}

func (e *explainer) whyNoSink(ctx context.Context, claimsErr error) error {
	sources, err := e.Sources.List(ctx, e.Namespace, "")
	if err != nil {
		return err
	}
	return errors.Join(fmt.Errorf("the namespace %q has %d ConsulSources and no IstioSink, so nothing in it writes to the mesh: use -n to name the namespace of the IstioSink or of a ServiceClaim",
		e.Namespace, len(sources)), claimsErr)
}

func (e *explainer) explainSinks(ctx context.Context, all []*sinks.IstioSink, asked string) error {
	e.sinks = all
	sources, err := e.Sources.List(ctx, e.Namespace, "")
	if err != nil {
		return err
	}
	var inventories []*inventory
	var hosts []*istio.ServiceEntry
	for _, sink := range all {
		inv, err := readInventory(ctx, e, sink)
		if err != nil {
			return err
		}
		inventories = append(inventories, inv)
		hosts = append(hosts, inv.allHosts...)
	}
	q, err := questionOf(asked, all, hosts, datacentersOf(sources))
	if err != nil {
		return err
	}
	if _, isConsuls := consulname.Parse(q.service); isConsuls {
		e.note("Only Consul's service names and prepared query names get hosts in the mesh.")
	}
	if err := e.followSinks(ctx, inventories, q); err != nil {
		return err
	}
	for _, s := range sources {
		if !slices.ContainsFunc(all, func(sink *sinks.IstioSink) bool { return lists(sink, fullName(s)) }) {
			e.note("No IstioSink in this namespace has ConsulSource %s in its spec.sources.", s.Name)
		}
	}
	return nil
}

func (e *explainer) followSinks(ctx context.Context, inventories []*inventory, q question) error {
	var unrouted []string
	routing := 0
	for i, inv := range inventories {
		if i > 0 {
			fmt.Fprintln(e.Out)
		}
		entries, err := readEntries(ctx, e, inv, q.service)
		if err != nil {
			return err
		}
		m := inv.meshOf(q.service, entries[q.service])
		terminal.Linef(e.Out, "Service %q, through IstioSink %s/%s", m.service, m.sink.Namespace, m.sink.Name)
		checkMeshConfig(ctx, e, m.namespace, isServed(m.sink))
		noteRefusedClaims(ctx, e, m.sink, m.service)
		feeding, diverted := followPath(ctx, e, m)
		for _, s := range feeding {
			e.findStale(m.service, s.Status.Problems)
		}
		if diverted == len(m.sink.Spec.Sources) {
			continue
		}
		why := e.followService(ctx, m, feeding, q)
		unrouted = append(unrouted, why...)
		if len(why) == 0 {
			routing++
		}
	}
	// Sinks may divide the services among them, so one that routes this service is enough.
	tell := e.note
	if routing == 0 {
		tell = e.find
	}
	for _, why := range unrouted {
		tell("%s", why)
	}
	return nil
}

// followService compares Consul with one sink's part of the mesh, and gives why the service or the name isn't routed there.
func (e *explainer) followService(ctx context.Context, m *mesh, feeding []*source, q question) (unrouted []string) {
	if why := m.whyUnseen(m.service); why != nil {
		e.doubt("The entries of %q are not compared, since %v", m.service, why)
		return nil
	}
	catalogs := e.consul().readFor(ctx, feeding, m)
	for _, host := range m.hosts {
		if q.Host == "" || q.short || q.Host == host.Spec.Hosts[0] {
			e.checkCaller(host, int(q.Port))
		}
	}
	comparison, isValid := comparer{e}.compare(m, catalogs)
	pods := podsOf(m, comparison.Planned[m.service])
	if pods != nil {
		printPods(e, *pods, m.claim)
	}
	switch why := whyUnrouted(m, catalogs); {
	case why == "" && q.Host == "":
		for _, host := range m.emptyHosts() {
			unrouted = append(unrouted, host+" reaches no endpoint.")
		}
	case why == "":
	case !m.hasPods():
		unrouted = append(unrouted, why)
	case pods == nil:
		e.doubt("%s Its host also selects pods, which can't be counted.", why)
	case pods.Ready == 0:
		unrouted = append(unrouted, why+" None of its pods is Ready.")
	}
	if q.Host != "" && isValid {
		if why := answerName(e, q, m, comparison); why != "" {
			unrouted = append(unrouted, why)
		}
	}
	return unrouted
}

// checkCaller tells how the pod of --from fares with one port of a host, or with all for the port 0.
func (e *explainer) checkCaller(host *istio.ServiceEntry, port int) {
	if e.caller == nil {
		return
	}
	if why := e.caller.whyPassingBy(host); why != "" {
		e.note("%s", why)
	}
	for _, why := range e.caller.whyFailing(host, port) {
		e.find("%s", why)
	}
}

func (e *explainer) printLines(title string, lines []string) {
	var table terminal.Table
	for _, line := range lines {
		table.Add("- " + line)
	}
	table.Section(e.Out, title)
}
