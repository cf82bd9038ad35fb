package plugin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// inventory is what the cluster has of one sink: in its own namespace, and in those of its claims.
type inventory struct {
	sink *sinks.IstioSink
	// namespaces are those that could be read, and unread tells why each of the others couldn't.
	namespaces []string
	unread     map[string]error
	// allHosts has other people's ServiceEntries too, since any may compete for a host. hosts has the sink's, by service.
	allHosts []*istio.ServiceEntry
	hosts    map[string][]*istio.ServiceEntry
	// served are the WorkloadEntries of a sink whose output is MCP. unsaved is why its snapshot can't be read.
	served  []*istio.WorkloadEntry
	unsaved error
	// cluster is what the sink knows of the rest of the cluster, or nil where that can't be read.
	cluster *corev1.ConfigMap
	// claims are the accepted ones, by service.
	claims map[string]*sinks.ServiceClaim
}

func readInventory(ctx context.Context, e *explainer, sink *sinks.IstioSink) (*inventory, error) {
	inv := &inventory{
		sink: sink, namespaces: []string{sink.Namespace}, unread: map[string]error{},
		hosts: map[string][]*istio.ServiceEntry{}, claims: map[string]*sinks.ServiceClaim{},
	}
	var err error
	inv.allHosts, err = e.ServiceEntries.List(ctx, sink.Namespace, "")
	if err != nil {
		return nil, err
	}
	inv.cluster, err = e.ConfigMaps.Get(ctx, sink.Namespace, istiosink.ClusterConfigMap(sink.Name))
	if err != nil && !apierrors.IsNotFound(err) {
		e.note("Couldn't read what IstioSink %s knows of the cluster's Services, pods and mesh config, so those are not considered: %v", sink.Name, err)
	}
	for _, granted := range sink.Status.ClaimNamespaces {
		if err := readTeam(ctx, e, inv, granted.Name); err != nil {
			inv.unread[granted.Name] = err
		}
	}
	if isServed(sink) {
		if err := readServed(ctx, e, inv); err != nil {
			return nil, err
		}
	}
	for _, host := range inv.allHosts {
		if service := host.Annotations[istiosink.AnnotationService]; istiosink.Owns(sink, host) && len(host.Spec.Hosts) > 0 {
			inv.hosts[service] = append(inv.hosts[service], host)
		}
	}
	return inv, nil
}

func readTeam(ctx context.Context, e *explainer, inv *inventory, namespace string) error {
	claims, err := e.Claims.List(ctx, namespace, "")
	if err != nil {
		return err
	}
	if namespace != inv.sink.Namespace {
		hosts, err := e.ServiceEntries.List(ctx, namespace, "")
		if err != nil {
			return err
		}
		inv.namespaces = append(inv.namespaces, namespace)
		inv.allHosts = append(inv.allHosts, hosts...)
	}
	for _, claim := range claims {
		if claim.IsAccepted() && isOf(claim, inv.sink) {
			inv.claims[claim.ServiceName()] = claim
		}
	}
	return nil
}

func isOf(claim *sinks.ServiceClaim, sink *sinks.IstioSink) bool {
	return claim.SinkName().Namespace == sink.Namespace && claim.SinkName().Name == sink.Name
}

// readEntries gives the sink's WorkloadEntries by service: those of one, or of all if that is "".
func readEntries(ctx context.Context, e *explainer, inv *inventory, only string) (map[string][]*istio.WorkloadEntry, error) {
	all := inv.served
	selector := labels.Set{istiosink.LabelSink: inv.sink.Name}
	if only != "" {
		selector[istiosink.LabelService] = istiosink.ServiceLabel(only)
	}
	for _, namespace := range inv.namespaces {
		if !isServed(inv.sink) {
			entries, err := e.WorkloadEntries.List(ctx, namespace, selector.String())
			if err != nil {
				return nil, err
			}
			all = append(all, entries...)
		}
	}
	byService := map[string][]*istio.WorkloadEntry{}
	for _, entry := range all {
		if service := entry.Annotations[istiosink.AnnotationService]; istiosink.Owns(inv.sink, entry) {
			byService[service] = append(byService[service], entry)
		}
	}
	return byService, nil
}

// whyUnseen is nil unless the service's entries, or its claim, may be where this user can't look.
func (inv *inventory) whyUnseen(service string) error {
	if inv.claims[service] != nil || slices.ContainsFunc(inv.hosts[service], func(host *istio.ServiceEntry) bool { return host.Namespace == inv.sink.Namespace }) {
		return nil
	}
	for _, namespace := range slices.Sorted(maps.Keys(inv.unread)) {
		if slices.ContainsFunc(inv.sink.Spec.Delegations, func(d sinks.Delegation) bool { return d.Covers(namespace, service) }) {
			return fmt.Errorf("it is delegated to the namespace %s, which can't be read: %w", namespace, inv.unread[namespace])
		}
	}
	return nil
}

// noteRefusedClaims looks in all namespaces, since the sink has no rights in that of a claim which it refuses.
func noteRefusedClaims(ctx context.Context, e *explainer, sink *sinks.IstioSink, service string) {
	if len(sink.Spec.Delegations) == 0 {
		return
	}
	claims, err := e.Claims.List(ctx, metav1.NamespaceAll, "")
	if err != nil {
		e.note("Couldn't check for refused ServiceClaims for this service: %v", err)
	}
	for _, claim := range claims {
		if accepted := claim.Status.GetCondition(sinks.ConditionAccepted); isOf(claim, sink) && claim.ServiceName() == service && accepted.IsFalse() {
			e.note("ServiceClaim %s/%s has no effect: %s.", claim.Namespace, claim.Name, accepted.Message)
		}
	}
}

// meshOf takes the objects of one namespace: the one that the service belongs in, unless its hosts are yet to be there.
func (inv *inventory) meshOf(service string, entries []*istio.WorkloadEntry) *mesh {
	m := &mesh{inventory: inv, service: service, claim: inv.claims[service], namespace: inv.sink.Namespace}
	if m.claim != nil {
		m.namespace = m.claim.Namespace
	}
	hosts := inv.hosts[service]
	shown := m.namespace
	if len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host *istio.ServiceEntry) bool { return host.Namespace == m.namespace }) {
		shown = hosts[0].Namespace
	}
	isShown := func(namespace string) bool {
		if namespace != m.namespace && !slices.Contains(m.strays, namespace) {
			m.strays = append(m.strays, namespace)
		}
		return namespace == shown
	}
	m.hosts = slices.DeleteFunc(slices.Clone(hosts), func(host *istio.ServiceEntry) bool { return !isShown(host.Namespace) })
	m.entries = slices.DeleteFunc(slices.Clone(entries), func(entry *istio.WorkloadEntry) bool { return !isShown(entry.Namespace) })
	m.inline = istiosink.InlineEntries(m.hosts, m.entries)
	return m
}

// preview starts from what exists, as the sink does, since a host keeps its port and its owner.
func (inv *inventory) preview(meshes []*mesh, catalogs []catalog) (names.Comparison, error) {
	start := func(sink *sinks.IstioSink) (*istiosink.Preview, error) {
		preview, err := istiosink.NewPreview(sink, inv.allHosts)
		if err != nil {
			return nil, err
		}
		if inv.cluster != nil {
			if err := preview.SetCluster(inv.cluster); err != nil {
				return nil, err
			}
		}
		preview.Claim(slices.Collect(maps.Values(inv.claims)))
		for _, m := range meshes {
			preview.Restore(slices.Concat(m.entries, m.inline))
		}
		return preview, nil
	}
	var services []string
	for _, m := range meshes {
		services = append(services, m.service)
	}
	return translate(asInForce(inv.sink), start, catalogs, services...)
}
