package plugin

import (
	"context"
	"fmt"
	"slices"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// explainClaims is explain in a team's namespace. It goes by the claims' statuses, and on to the sink's namespace for
// a user who may read that.
func explainClaims(ctx context.Context, e *explainer, claims []*sinks.ServiceClaim, asked string) error {
	var dialed names.Dialed
	about := slices.DeleteFunc(slices.Clone(claims), func(claim *sinks.ServiceClaim) bool { return claim.ServiceName() != asked })
	if len(about) == 0 {
		var err error
		dialed, err = names.ParseDialed(asked)
		if err != nil {
			return err
		}
		about = slices.DeleteFunc(slices.Clone(claims), func(claim *sinks.ServiceClaim) bool {
			return claim.ServiceName() != dialed.Host && hostOf(claim, dialed.Host) == nil
		})
	}
	if len(about) == 0 {
		return fmt.Errorf("the namespace %q has no IstioSink, and no ServiceClaim with the service or the host %q: use -n to name the namespace of either", e.Namespace, clip(asked))
	}
	slices.SortStableFunc(about, func(a, b *sinks.ServiceClaim) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	claim := about[max(slices.IndexFunc(about, (*sinks.ServiceClaim).IsAccepted), 0)]
	name := claim.SinkName()
	all, err := e.Sinks.List(ctx, name.Namespace, "")
	if err == nil && len(all) > 0 && claim.IsAccepted() {
		// The selector keeps this trial of the user's rights small.
		_, err = e.ServiceEntries.List(ctx, name.Namespace, istiosink.LabelSinkNamespace)
		if err == nil {
			e.Namespace = name.Namespace
			return e.explainSinks(ctx, all, asked)
		}
	}
	if err != nil {
		e.note("This is what the sink reports. Consul and the entries are not compared, since the namespace %s can't be read: %v", name.Namespace, err)
	}
	printClaim(e, claim, dialed)
	return nil
}

func hostOf(claim *sinks.ServiceClaim, name string) *sinks.HostStatus {
	if at := slices.IndexFunc(claim.Status.Hosts, func(host sinks.HostStatus) bool { return host.Name == name }); at >= 0 {
		return &claim.Status.Hosts[at]
	}
	return nil
}

func printClaim(e *explainer, claim *sinks.ServiceClaim, dialed names.Dialed) {
	terminal.Linef(e.Out, "Service %q, through ServiceClaim %s/%s and IstioSink %s", claim.ServiceName(), claim.Namespace, claim.Name, claim.SinkName())
	p := &path{explainer: e}
	p.hop("ServiceClaim", claim.ObjectMeta, claim.Status.Status)
	p.print()
	if current := claim.Status.GetCondition(sinks.ConditionSinkCurrent); current.IsFalse() {
		e.find("%s.", current.Message)
	}

	var hosts terminal.Table
	for _, host := range claim.Status.Hosts {
		var ports []string
		for _, port := range host.Ports {
			ports = append(ports, fmt.Sprint(port.Port, "/", port.Protocol))
		}
		hosts.Add(host.Name, host.VirtualIP, join(ports), fmt.Sprint(host.Endpoints))
	}
	hosts.Section(e.Out, "Hosts", "HOST", "VIRTUAL IP", "PORTS", "ENDPOINTS")
	if claim.Status.Pods != nil {
		printPods(e, podsInStatus(claim), claim)
	}
	printProblems(e.Out, "Problems", claim.Status.Problems)
	e.findStale(claim.ServiceName(), claim.Status.Problems)
	e.scope = " in what the sink reports"

	if ready, _ := cluster.Readiness(claim.Generation, claim.Status.Status); !ready || len(claim.Status.Hosts) == 0 {
		return
	}
	host := hostOf(claim, dialed.Host)
	if host == nil {
		host = &claim.Status.Hosts[0]
	}
	if dialed.Port != 0 && !slices.ContainsFunc(host.Ports, func(port sinks.PortStatus) bool { return port.Port == int32(dialed.Port) }) {
		e.find("%s has no port %d.", host.Name, dialed.Port)
	}
	if dialed.UDP {
		e.find("The mesh carries no UDP, so datagrams to the virtual IP of %s are lost.", host.Name)
	}
	switch {
	case host.Endpoints > 0:
	case len(claim.Spec.PodSelector) > 0 && podsInStatus(claim).Ready == 0:
		e.find("%s reaches no endpoint. No instance in Consul gets traffic, and none of the pods is Ready.", host.Name)
	case len(claim.Spec.PodSelector) > 0 && host.Name != claim.Status.Hosts[0].Name:
		e.note("%s has no instance from Consul. It reaches the pods only if it is an alias of the main host.", host.Name)
	case len(claim.Spec.PodSelector) == 0:
		e.find("%s reaches no endpoint. The service has %d instances in Consul.", host.Name, claim.Status.RegisteredInstances)
	}
}
