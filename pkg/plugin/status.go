package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
)

func statusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the whole bridge on one screen, with what is wrong first",
		Long: `Show the whole bridge on one screen. First come the faults, each with its next step, and then the warnings, the
bridge's parts, and which services are on VMs, on pods or on both. In a team's namespace, it shows that team's claims.

It goes by what the cluster has, and doesn't read Consul. To compare the two, use explain --all. The exit code is 1 if
there is a fault, or if a part can't be read.`,
		Example: `  # Is the bridge well, and how far has the migration come?
  kn source consul status -n consul-mesh

  # Print it all for a script
  kn source consul status -n consul-mesh -o json`,
		Args: cobra.NoArgs,
	}
	format := outputFlag(cmd, "json")
	e := &explainer{app: a}
	addIstioNamespaceFlag(cmd, e)
	cmd.RunE = a.onCluster(func(ctx context.Context, c *cluster.Cluster, _ []string) error {
		e.Cluster = c
		s := &survey{path: &path{explainer: e}, overview: newOverview()}
		if err := s.run(ctx); err != nil {
			return err
		}
		if err := s.overview.print(a.Out, *format); err != nil {
			return err
		}
		if count := len(s.overview.Faults); count > 0 {
			return fmt.Errorf("faults in the bridge: %d", count)
		}
		return nil
	})
	return cmd
}

// survey gathers the overview of one namespace.
type survey struct {
	*path
	overview *overview
}

func (s *survey) run(ctx context.Context) error {
	all, sinksErr := s.Sinks.List(ctx, s.Namespace, "")
	sources, sourcesErr := s.Sources.List(ctx, s.Namespace, "")
	if len(all)+len(sources) == 0 {
		return s.ofTeam(ctx, errors.Join(sinksErr, sourcesErr))
	}
	registrars, registrarsErr := s.Registrars.List(ctx, s.Namespace, "")
	if err := errors.Join(sinksErr, sourcesErr, registrarsErr); err != nil {
		return err
	}
	s.sinks = all
	for _, sink := range all {
		if err := s.ofSink(ctx, sink); err != nil {
			return err
		}
	}
	for _, source := range sources {
		s.hop("ConsulSource", source.ObjectMeta, source.Status.Status)
		s.overview.addProblems("ConsulSource "+source.Name, source.Status.Totals)
	}
	for _, registrar := range registrars {
		s.hop("ConsulRegistrar", registrar.ObjectMeta, registrar.Status.Status)
	}
	s.overview.addPath(s.path)
	return nil
}

func (s *survey) ofSink(ctx context.Context, sink *sinks.IstioSink) error {
	inv, err := readInventory(ctx, s.explainer, sink)
	if err != nil {
		return err
	}
	s.follow(ctx, &mesh{inventory: inv})
	s.overview.addProblems("IstioSink "+sink.Name, sink.Status.Totals)
	for _, namespace := range inv.namespaces {
		checkMeshConfig(ctx, s.explainer, namespace, isServed(sink))
	}
	for _, namespace := range slices.Sorted(maps.Keys(inv.unread)) {
		s.doubt("The namespace %s can't be read: %v", namespace, inv.unread[namespace])
	}
	if len(sink.Spec.Delegations) > 0 {
		s.ofClaims(ctx, sink)
	}
	entries, err := readEntries(ctx, s.explainer, inv, "")
	if err != nil {
		return err
	}
	var meshes []*mesh
	for _, service := range slices.Sorted(maps.Keys(inv.hosts)) {
		meshes = append(meshes, inv.meshOf(service, entries[service]))
	}
	withPods := slices.DeleteFunc(slices.Clone(meshes), func(m *mesh) bool { return !m.hasPods() })
	counted, err := inv.preview(withPods, nil)
	if err != nil {
		s.doubt("The pods of IstioSink %s can't be counted: %v", sink.Name, err)
	}
	for _, m := range meshes {
		readyPods := 0
		if pods := podsOf(m, counted.Planned[m.service]); pods != nil {
			readyPods = pods.Ready
		}
		s.overview.addService(m.service, len(m.entries)+len(m.inline), readyPods, m.emptyHosts())
	}
	return nil
}

// ofClaims looks in all namespaces, since a claim that is refused is in none of the sink's. Only those that have something
// to say are shown, as there can be hundreds.
func (s *survey) ofClaims(ctx context.Context, sink *sinks.IstioSink) {
	claims, err := s.Claims.List(ctx, metav1.NamespaceAll, "")
	if err != nil {
		s.doubt("The ServiceClaims can't be listed: %v", err)
	}
	for _, claim := range claimsOf(sink, claims) {
		ready, _ := cluster.Readiness(claim.Generation, claim.Status.Status)
		isSinksFault := claim.Status.GetCondition(sinks.ConditionSinkReady).IsFalse()
		if !ready && !isSinksFault {
			s.hop("ServiceClaim", claim.ObjectMeta, claim.Status.Status)
		}
	}
}

// ofTeam goes by the statuses of a namespace's claims. bridgeErr is why it may have a bridge that wasn't seen.
func (s *survey) ofTeam(ctx context.Context, bridgeErr error) error {
	claims, err := s.Claims.List(ctx, s.Namespace, "")
	if len(claims) == 0 {
		none := fmt.Errorf("found no IstioSink, ConsulSource or ServiceClaim in the namespace %q: use -n to name the bridge's", s.Namespace)
		return errors.Join(none, bridgeErr, err)
	}
	for _, claim := range claims {
		s.hop("ServiceClaim", claim.ObjectMeta, claim.Status.Status)
		s.overview.addProblems("ServiceClaim "+claim.Name, common.Totals{Problems: claim.Status.Problems})
		if len(claim.Status.Hosts) > 0 {
			s.overview.addService(claim.ServiceName(), int(claim.Status.Instances), podsInStatus(claim).Ready, nil)
		}
	}
	s.overview.addPath(s.path)
	return nil
}
