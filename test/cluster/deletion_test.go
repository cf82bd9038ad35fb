//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ownedKinds are those of which only the source and the sink have any in a bridge's namespace.
var ownedKinds = []string{"deployment", "lease", "role", "rolebinding", "poddisruptionbudget"}

var twoReplicas = patches{"ConsulSource": "spec: {pods: {replicas: 2}}", "IstioSink": "spec: {pods: {replicas: 2}}"}

func TestDeletionEnds(t *testing.T) {
	needCurrent(t)
	for _, cascade := range []string{"foreground", "background"} {
		t.Run(cascade, func(t *testing.T) {
			b := startBridge(t, twoReplicas)
			checkKept := b.guard(b.carry("web"))
			b.deleteSourceAndSink(cascade)
			for _, kind := range append(ownedKinds, "pod", "eventtype") {
				b.waitCount(kind, none)
			}
			checkKept()
		})
	}

	t.Run("orphan", func(t *testing.T) {
		b := startBridge(t, twoReplicas)
		checkKept := b.guard(b.carry("web"))
		b.deleteSourceAndSink("orphan")
		b.waitOwned(false)

		t.Log("A new source and sink adopt what was left")
		b.apply(twoReplicas, "ConsulSource", "IstioSink")
		b.waitOwned(true)
		b.waitReady(b.source, b.sink, b.trigger)
		b.carry("db")
		checkKept()
	})
}

// deleteSourceAndSink deletes them once Knative keeps EventTypes for the source, and waits until both are gone.
func (b *bridge) deleteSourceAndSink(cascade string) {
	b.t.Helper()
	for _, kind := range append(ownedKinds, "eventtype") {
		b.waitCount(kind, some)
	}
	start := time.Now()
	b.kubectl("delete", "--cascade="+cascade, "consulsource/consul", "istiosink/istio")
	b.t.Logf("The deletion took %s", time.Since(start).Round(100*time.Millisecond))
}

// waitOwned waits until the objects of the source and the sink are there, all with an owner or all without.
func (b *bridge) waitOwned(want bool) {
	b.t.Helper()
	for _, kind := range ownedKinds {
		b.waitCount(kind, some)
		eventually(b.t, func(ctx context.Context) error {
			objects, err := cluster.List(ctx, kind, b.namespace)
			for _, object := range objects {
				if owner := metav1.GetControllerOf(&object); (owner != nil) != want {
					return fmt.Errorf("%s %s has the owner %v", kind, object.GetName(), owner)
				}
			}
			return err
		})
	}
}
