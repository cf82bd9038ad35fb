package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/manifest"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func previewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preview",
		Short: "Show the hosts that Consul's services would get in the mesh",
		Long: `Show what Consul's services would become in the mesh. First come the calls that would break and the decisions that
are needed, then the hosts, the instances that would be skipped, and the names that would stay with Consul's DNS. Each
setting that it shows has been tried with the sink's own code.

It reads Consul from this machine, needs no cluster, and changes nothing. A running sink can differ, because it keeps
the ports and virtual IPs that it has handed out, gives way to what the cluster has, and looks hostnames up.

The files are checked as the API server would check them. What they lack is made up: a ConsulSource from the flags and
Consul's environment variables, and an IstioSink with the default settings, which accepts the files' ServiceClaims.

With -o yaml or -o json it prints the Istio objects. With -o report it prints JSON for a script, with the lists
"decisions" and "leftToDNS". Each item has a "name", a "why" and a "setting". Decisions don't change the exit code.`,
		Example: `  # Preview the Consul at $CONSUL_HTTP_ADDR, with the default settings
  kn source consul preview

  # Print the Istio objects that your own ConsulSource and IstioSink would produce
  kn source consul preview -f bridge.yaml -o yaml

  # Fail a pipeline if a team's claim leaves something to decide
  kn source consul preview -f claim.yaml -o report | jq -e '.decisions == []'`,
		Args: cobra.NoArgs,
	}
	input := localFlags(a, cmd)
	output := outputFlag(cmd, "yaml", "json", reportFormat)
	allNames := cmd.Flags().Bool("all-names", false, "List every name, and not only the first few of each kind")
	cmd.MarkFlagsMutuallyExclusive("all-names", "output")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return previewer{input}.run(cmd.Context(), *output, *allNames)
	}
	return cmd
}

const reportFormat = "report"

// previewer shows what a sink would make of Consul, with no cluster.
type previewer struct{ *local }

func (p previewer) run(ctx context.Context, format string, allNames bool) error {
	set, err := p.read()
	if err != nil {
		return err
	}
	// With no namespace from the user, the objects get none, and go wherever they are applied.
	placed := *p.kube.Namespace != "" || len(set.Claims) > 0 || slices.ContainsFunc(set.Sinks, func(s *sinks.IstioSink) bool { return s.Namespace != "" })
	sink, feeding, err := p.sinkAndSources(set)
	if err != nil {
		return err
	}
	preview, err := istiosink.NewPreview(sink, nil)
	if err != nil {
		return fmt.Errorf("IstioSink %q: %w", sink.Name, err)
	}
	claimed, refused := p.claim(preview, sink, set.Claims)
	if istiomesh.ReliesOnExportTo(sink.Spec) {
		terminal.Linef(p.ErrOut, "Warning: exportTo hides hosts from sidecars only. Callers in ambient mode see them in every namespace.")
	}
	catalogs, err := p.readCatalogs(ctx, sink, feeding)
	if err != nil {
		return err
	}
	comparison, err := translate(sink, withClaims(set.Claims), catalogs, claimed...)
	if err != nil {
		return err
	}
	planned := comparison.Planned
	if format != "" && format != reportFormat {
		if err := printObjects(p.Out, format, istioObjects(planned, placed)); err != nil {
			return err
		}
		printProblems(p.ErrOut, "Names that match nothing", unmatched(preview, catalogs))
		return printRemarks(p.ErrOut, catalogs, planned)
	}
	gaps, err := p.gaps(ctx, feeding, comparison)
	if err != nil {
		return err
	}
	gaps.Decisions = append(gaps.Decisions, refused...)
	for _, mistake := range unmatched(preview, catalogs) {
		gaps.Decisions = append(gaps.Decisions, names.Gap{Name: mistake.Service, Why: mistake.Message})
	}
	if format == reportFormat {
		return errors.Join(printJSON(p.Out, gaps), printRemarks(p.ErrOut, catalogs, planned))
	}
	printGaps(p.Out, "Would break, or needs a decision", gaps.Decisions, allNames)
	printHosts(p.Out, planned)
	incomplete := printRemarks(p.Out, catalogs, planned)
	printGaps(p.Out, "Stays with Consul's DNS", gaps.LeftToDNS, allNames)
	return incomplete
}

func withClaims(claims []*sinks.ServiceClaim) previewOf {
	return func(sink *sinks.IstioSink) (*istiosink.Preview, error) {
		preview, err := istiosink.NewPreview(sink, nil)
		if err != nil {
			return nil, err
		}
		preview.Claim(claimsOf(sink, claims))
		return preview, nil
	}
}

func claimsOf(sink *sinks.IstioSink, all []*sinks.ServiceClaim) []*sinks.ServiceClaim {
	return slices.DeleteFunc(slices.Clone(all), func(claim *sinks.ServiceClaim) bool { return !isOf(claim, sink) })
}

func unmatched(preview *istiosink.Preview, catalogs []catalog) []common.Problem {
	return preview.Unmatched(slices.Collect(maps.Keys(viewsOf(catalogs, nil))))
}

// claim puts the files' claims in force, and gives their services. It also gives those that are refused.
func (p previewer) claim(preview *istiosink.Preview, sink *sinks.IstioSink, all []*sinks.ServiceClaim) (services []string, gaps []names.Gap) {
	for _, claim := range all {
		claim.Namespace = cmp.Or(claim.Namespace, sink.Namespace)
	}
	refused := preview.Claim(claimsOf(sink, all))
	for _, claim := range all {
		if !isOf(claim, sink) {
			refused[claim] = "it is for IstioSink " + claim.SinkName().String()
		}
		if why := refused[claim]; why != "" {
			terminal.Linef(p.ErrOut, "Warning: leaving out ServiceClaim %s/%s: %s.", claim.Namespace, claim.Name, why)
			gaps = append(gaps, names.Gap{Name: claim.ServiceName(), Why: "its ServiceClaim is refused: " + why})
		} else {
			services = append(services, claim.ServiceName())
		}
	}
	return services, gaps
}

// sinkAndSources makes up whichever of the sink and its source the files lack.
func (p previewer) sinkAndSources(set manifest.Set) (*sinks.IstioSink, []*source, error) {
	if len(set.Sinks) > 1 {
		return nil, nil, fmt.Errorf("the files have %d IstioSinks, but preview takes only one", len(set.Sinks))
	}
	all, err := p.sources(set)
	if err != nil {
		return nil, nil, err
	}
	if len(set.Sinks) == 0 {
		return sinkFor(set, all), all, nil
	}
	sink := set.Sinks[0]
	if err := p.place(&sink.ObjectMeta); err != nil {
		return nil, nil, err
	}
	if len(set.Sources) == 0 {
		first := sink.Spec.Sources[0].In(sink.Namespace)
		all[0].Namespace = first.Namespace
		all[0].Name = first.Name
	}
	return sink, all, nil
}

// sinkFor makes up a sink with the default settings. It is the one that the first claim names, and delegates what is claimed.
func sinkFor(set manifest.Set, all []*source) *sinks.IstioSink {
	if len(set.Claims) == 0 {
		return newSink(defaultSink, all...)
	}
	var delegations []sinks.Delegation
	for _, claim := range set.Claims {
		claim.Namespace = cmp.Or(claim.Namespace, all[0].Namespace)
		delegations = append(delegations, sinks.Delegation{Namespace: claim.Namespace, Services: []common.Glob{"*"}})
	}
	name := set.Claims[0].SinkName()
	sink := newSink(name.Name, all...)
	for i, s := range all {
		sink.Spec.Sources[i].Namespace = s.Namespace
	}
	sink.Namespace = name.Namespace
	sink.Spec.Delegations = delegations
	return sink
}

// readCatalogs reads the sources that the sink lists, in its order.
func (p previewer) readCatalogs(ctx context.Context, sink *sinks.IstioSink, all []*source) ([]catalog, error) {
	byName := map[string]*source{}
	for _, s := range all {
		if byName[fullName(s)] != nil {
			return nil, fmt.Errorf("the files have ConsulSource %s twice", fullName(s))
		}
		byName[fullName(s)] = s
		if !lists(sink, fullName(s)) {
			terminal.Linef(p.ErrOut, "Warning: leaving out ConsulSource %s, which the IstioSink doesn't list.", fullName(s))
		}
	}
	var catalogs []catalog
	for _, listed := range sink.Spec.Sources {
		name := listed.In(sink.Namespace).String()
		if byName[name] == nil {
			terminal.Linef(p.ErrOut, "Warning: leaving out the source %s, which the IstioSink lists but the files don't have.", name)
			continue
		}
		reader, err := p.newAdapter(byName[name], nil)
		if err != nil {
			return nil, err
		}
		read, err := reader.Read(ctx, "")
		if err != nil {
			return nil, hint(err)
		}
		terminal.Linef(p.ErrOut, "Read the datacenter %s at %s.", read.Origin.Datacenter, reader.Status().Address)
		catalogs = append(catalogs, catalog{Source: name, Catalog: read})
	}
	if len(catalogs) == 0 {
		return nil, errors.New("the IstioSink lists none of the ConsulSources in the files")
	}
	return catalogs, nil
}

// gaps reads what Consul's DNS answers beyond what the sources select, and compares it all with the planned hosts.
func (p previewer) gaps(ctx context.Context, all []*source, comparison names.Comparison) (names.Gaps, error) {
	comparison.Catalogs = slices.Clone(comparison.Catalogs)
	var datacenters []string
	for i, c := range comparison.Catalogs {
		s := all[slices.IndexFunc(all, func(s *source) bool { return fullName(s) == c.Source })]
		comparison.Catalogs[i].Services = maps.Clone(c.Services)
		for _, wider := range widerSources(s) {
			if err := p.addUnselected(ctx, wider.source, comparison.Catalogs[i]); err != nil {
				terminal.Linef(p.ErrOut, "Note: the %s of %s are not all checked: %v", wider.what, c.Origin.Datacenter, err)
			}
		}
		if i == 0 {
			var err error
			datacenters, err = p.access.datacenters(ctx, s, withoutSecrets)
			if err != nil {
				terminal.Linef(p.ErrOut, "Note: other datacenters are not checked: %v", err)
			}
		}
	}
	gaps, err := comparison.Gaps()
	for _, datacenter := range datacenters {
		if !isWatched(comparison.Catalogs, datacenter) {
			name := consulname.Name{Kind: consulname.Service, Name: "*", Datacenter: strings.ToLower(datacenter)}
			gaps.LeftToDNS = append(gaps.LeftToDNS, names.Gap{Name: name.Spell(comparison.Domain("")), Why: whyUnwatched})
		}
	}
	return gaps, err
}

func (p previewer) addUnselected(ctx context.Context, wider *source, to catalog) error {
	reader, err := p.access.newAdapter(wider, withoutSecrets, nil)
	if err != nil {
		return err
	}
	read, err := reader.Read(ctx, "")
	if err != nil {
		return err
	}
	return addUnselected(to, read)
}
