package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/manifest"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func (a *app) preview() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preview",
		Short: "Show the hosts that Consul's services would get in the mesh",
		Long: `Show the hosts that Consul's services would get in the mesh, the instances that would be skipped, and the names that
work in Consul's DNS but wouldn't in the mesh. This reads Consul from this machine. It needs no cluster, and changes nothing.`,
		Example: `  # Preview the Consul at $CONSUL_HTTP_ADDR, with the default settings
  kn source consul preview

  # Print the Istio objects that your own ConsulSource and IstioSink would produce
  kn source consul preview -f bridge.yaml -o yaml`,
		Args: cobra.NoArgs,
	}
	input, output := a.localFlags(cmd), outputFlag(cmd, "yaml", "json")
	allNames := cmd.Flags().Bool("all-names", false, "List every name and port that works through Consul's DNS and wouldn't in the mesh")
	cmd.MarkFlagsMutuallyExclusive("all-names", "output")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return input.preview(cmd.Context(), *output, *allNames) }
	return cmd
}

func (l *local) preview(ctx context.Context, format string, allNames bool) error {
	set, err := l.read()
	if err != nil {
		return err
	}
	// With no namespace from the user, the objects get none, and go wherever they are applied.
	placed := *l.kube.Namespace != "" || len(set.Claims) > 0 || slices.ContainsFunc(set.Sinks, func(s *sinks.IstioSink) bool { return s.Namespace != "" })
	sink, feeding, err := l.sinkAndSources(set)
	if err != nil {
		return err
	}
	preview, err := istiosink.NewPreview(sink, nil)
	if err != nil {
		return fmt.Errorf("IstioSink %q: %w", sink.Name, err)
	}
	claimed := l.claim(preview, sink, set.Claims)
	if istiomesh.ReliesOnExportTo(sink.Spec) {
		terminal.Linef(l.ErrOut, "Warning: exportTo hides hosts from sidecars only. Callers in ambient mode see them in every namespace.")
	}
	catalogs, err := l.readCatalogs(ctx, sink, feeding)
	if err != nil {
		return err
	}
	comparison := translate(sink, preview, catalogs, claimed...)
	planned := comparison.Planned

	if format == "" {
		gaps := l.gaps(ctx, feeding, comparison)
		printHosts(l.Out, planned)
		incomplete := printRemarks(l.Out, catalogs, planned)
		printGaps(l.Out, gaps, allNames)
		return incomplete
	}
	if err := printObjects(l.Out, format, istioObjects(planned, placed)); err != nil {
		return err
	}
	return printRemarks(l.ErrOut, catalogs, planned)
}

// claim puts the files' claims in force, and gives their services.
func (l *local) claim(preview *istiosink.Preview, sink *sinks.IstioSink, all []*sinks.ServiceClaim) (services []string) {
	for _, claim := range all {
		claim.Namespace = cmp.Or(claim.Namespace, sink.Namespace)
	}
	refused := preview.Claim(slices.DeleteFunc(slices.Clone(all), func(claim *sinks.ServiceClaim) bool { return !isOf(claim, sink) }))
	for _, claim := range all {
		if !isOf(claim, sink) {
			refused[claim] = "it is for IstioSink " + claim.SinkName().String()
		}
		if why := refused[claim]; why != "" {
			terminal.Linef(l.ErrOut, "Warning: leaving out ServiceClaim %s/%s: %s.", claim.Namespace, claim.Name, why)
		} else {
			services = append(services, claim.ServiceName())
		}
	}
	return services
}

// sinkAndSources makes up whichever of the sink and its source the files lack.
func (l *local) sinkAndSources(set manifest.Set) (*sinks.IstioSink, []*source, error) {
	if len(set.Sinks) > 1 {
		return nil, nil, fmt.Errorf("the files have %d IstioSinks, but preview takes only one", len(set.Sinks))
	}
	all, err := l.sources(set)
	if err != nil {
		return nil, nil, err
	}
	if len(set.Sinks) == 0 {
		return newSink(defaultSink, all...), all, nil
	}
	sink := set.Sinks[0]
	if err := l.place(&sink.ObjectMeta); err != nil {
		return nil, nil, err
	}
	if len(set.Sources) == 0 {
		first := sink.Spec.Sources[0].In(sink.Namespace)
		all[0].Namespace, all[0].Name = first.Namespace, first.Name
	}
	return sink, all, nil
}

// readCatalogs reads the sources that the sink lists, in its order.
func (l *local) readCatalogs(ctx context.Context, sink *sinks.IstioSink, all []*source) ([]catalog, error) {
	byName := map[string]*source{}
	for _, s := range all {
		if byName[fullName(s)] != nil {
			return nil, fmt.Errorf("the files have ConsulSource %s twice", fullName(s))
		}
		byName[fullName(s)] = s
		if !lists(sink, fullName(s)) {
			terminal.Linef(l.ErrOut, "Warning: leaving out ConsulSource %s, which the IstioSink doesn't list.", fullName(s))
		}
	}
	var catalogs []catalog
	for _, listed := range sink.Spec.Sources {
		name := listed.In(sink.Namespace).String()
		if byName[name] == nil {
			terminal.Linef(l.ErrOut, "Warning: leaving out the source %s, which the IstioSink lists but the files don't have.", name)
			continue
		}
		reader, err := l.newAdapter(byName[name], nil)
		if err != nil {
			return nil, err
		}
		read, err := reader.Read(ctx, "")
		if err != nil {
			return nil, hint(err)
		}
		terminal.Linef(l.ErrOut, "Read the datacenter %s at %s.", read.Origin.Datacenter, reader.Status().Address)
		catalogs = append(catalogs, catalog{Source: name, Catalog: read})
	}
	if len(catalogs) == 0 {
		return nil, errors.New("the IstioSink lists none of the ConsulSources in the files")
	}
	return catalogs, nil
}
