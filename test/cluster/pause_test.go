//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestPauseOutlivesThePod(t *testing.T) {
	needCurrent(t)
	b := startBridge(t, nil)
	old := b.carry("web")
	must(t, cluster.Patch(step(t), b.sink, "spec: {paused: true}"))
	_, err := cluster.WaitCondition(step(t), b.sink, kube.Condition{Type: "ChangesApplied", Status: "False"})
	must(t, err)
	checkKept := b.guard(old)

	replacement := b.instance("web", 2)
	b.register(replacement)
	must(t, shared.consul.Deregister(step(t), old))
	b.waitWaitingServices("1")

	pods := b.waitPods("sink", 2)
	b.kubectl("delete", "pod", pods[0].Name, pods[1].Name)
	b.waitPods("sink", 2)
	// Only a new pod can count this one.
	db := b.instance("db", 1)
	b.register(db)
	b.waitWaitingServices("2")
	checkKept()

	must(t, cluster.Patch(step(t), b.sink, "spec: {paused: false}"))
	b.waitEndpoints(replacement)
	b.waitEndpoints(db)
}

func (b *bridge) waitWaitingServices(want string) {
	b.t.Helper()
	eventually(b.t, func(ctx context.Context) error {
		got, err := cluster.Kubectl(ctx, "get", "istiosink/istio", "--namespace", b.namespace, "--output", "jsonpath={.status.pause.waitingServices}")
		if err == nil && got != want {
			err = fmt.Errorf("%q services wait, want %s", got, want)
		}
		return err
	})
}
