//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestClaimMovesAService(t *testing.T) {
	needCurrent(t)
	b := startBridge(t, nil)
	shop := b.carry("shop")
	checkKept := b.guard(shop)

	must(t, cluster.Patch(step(t), b.sink, fmt.Sprintf("spec: {delegations: [{namespace: %s, services: [%s]}]}", b.teamNamespace(), shop.Service)))
	claim := b.claim(shop)
	b.grow(shop)

	must(t, cluster.Delete(step(t), claim))
	b.waitHostOnlyIn(b.namespace, shop)
	checkKept()
}

func (b *bridge) teamNamespace() string { return b.namespace + "-team" }

// claim claims a service that the sink delegates to the team's namespace, and waits until it has moved there.
func (b *bridge) claim(instance consul.Instance) kube.Ref {
	b.t.Helper()
	claim := kube.Ref{Kind: "serviceclaim", Namespace: b.teamNamespace(), Name: "claim"}
	must(b.t, claimNamespace(step(b.t), claim.Namespace))
	b.t.Cleanup(func() { deleteNamespace(b.t, claim.Namespace) })
	must(b.t, applyYAML(step(b.t), claim.Namespace, fmt.Sprintf(`
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata: {name: %s}
spec: {sink: {name: %s, namespace: %s}, service: %s}
`, claim.Name, b.sink.Name, b.namespace, instance.Service)))
	b.waitReady(claim)
	b.waitHostOnlyIn(claim.Namespace, instance)
	return claim
}

func (b *bridge) waitHostOnlyIn(namespace string, instance consul.Instance) {
	b.t.Helper()
	query := fmt.Sprintf(`jsonpath={.items[?(@.spec.hosts[0]==%q)].metadata.namespace}`, hostOf(instance))
	eventually(b.t, func(ctx context.Context) error {
		found, err := cluster.Kubectl(ctx, "get", "serviceentries", "--all-namespaces", "--output", query)
		if err == nil && strings.TrimSpace(found) != namespace {
			err = fmt.Errorf("%s has ServiceEntries in %q, want only in %s", hostOf(instance), found, namespace)
		}
		return err
	})
}
