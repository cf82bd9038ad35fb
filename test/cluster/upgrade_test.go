//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestUpgradeLosesNoEndpoint(t *testing.T) {
	previous, current := built(t, previousRelease), built(t, currentRelease)
	wipe(t)
	install(t, previous)
	b := startBridge(t, nil)
	b.waitImages(previous, 1)

	var all []consul.Instance
	for i := range 20 {
		name := fmt.Sprint("web", i)
		instances := []consul.Instance{b.instance(name, 1), b.instance(name, 2), b.instance(name, 3)}
		// The upgrade gives such an instance a label, and so writes its entry.
		instances[0].Tags = []string{"beta"}
		b.register(instances...)
		b.waitEndpoints(instances...)
		all = append(all, instances...)
	}
	failing, staying := b.instance("db", 1), b.instance("db", 2)
	b.register(failing, staying)
	b.waitEndpoints(failing, staying)
	addresses := func() string {
		return b.kubectl("get", "serviceentries", "--output", "custom-columns=HOSTS:spec.hosts,ADDRESSES:spec.addresses,UID:metadata.uid")
	}
	before, checkKept := addresses(), b.guard(append(all, staying)...)

	upgrade(t, current)
	b.register(failing.WithStatus(api.HealthCritical))
	b.waitImages(current, 2)
	b.waitReady(b.source, b.sink, b.trigger)
	b.waitEndpoints(staying)

	t.Log("The new pods have written every service, and carry a change")
	eventually(t, func(ctx context.Context) error {
		entries, err := cluster.Kubectl(ctx, "get", "workloadentries", "--namespace", b.namespace, "--output", "jsonpath={.items[*].spec.labels}")
		if got := strings.Count(entries, "tag.consul.knative.dev/beta"); err == nil && got != 20 {
			err = fmt.Errorf("%d entries have a label for the tag beta, want 20", got)
		}
		return err
	})
	b.register(failing)
	b.waitEndpoints(failing, staying)
	checkKept()
	if after := addresses(); after != before {
		t.Errorf("the hosts were\n%s\nand are now\n%s", before, after)
	}
	checkNoRestarts(t, b.namespace)
}

// waitImages waits until the adapter and the sink run a release, and no pod of another is left.
func (b *bridge) waitImages(r release, replicas int) {
	b.t.Helper()
	want := imagesOf(b.t, r)
	for component := range workloads {
		eventually(b.t, func(context.Context) error {
			if got := b.waitPods(component, replicas)[0].Spec.Containers[0].Image; got != want[component] {
				return fmt.Errorf("the %s runs %s, want %s", component, got, want[component])
			}
			return nil
		})
	}
}
