//go:build cluster

package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// shopPods run a lone Consul, which is the one HTTP server with no needs that the cluster has an image of.
const shopPods = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
        - name: shop
          image: %q
          args: [agent, -dev, -client=0.0.0.0, -bind=127.0.0.1, -disable-host-node-id, -hcl=disable_update_check=true]
          readinessProbe: {httpGet: {path: /v1/status/leader, port: 8500}, periodSeconds: 1}
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            runAsUser: 65532
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
`

func TestRegistrarFollowsRealPods(t *testing.T) {
	needCurrent(t)
	b := startBridge(t, nil)
	vm := b.carry("shop")
	must(t, cluster.Patch(step(t), b.sink, fmt.Sprintf("spec: {delegations: [{namespace: %s, services: [%s]}]}", b.teamNamespace(), vm.Service)))
	claim := b.claim(vm)
	token, err := shared.consul.NewToken(step(t), consul.RegistrarRules(b.namespace, vm.Service))
	must(t, err)
	must(t, cluster.ApplySecret(step(t), b.namespace, "consul-registrar", map[string][]byte{"token": []byte(token.Secret)}))
	objects, err := kube.Parse(fromManual(t, "docs/guides/register-pods.md", "kind: ConsulRegistrar").Text)
	must(t, err)
	objects[0].SetNamespace(b.namespace)
	must(t, kube.Merge(objects[0], fmt.Sprintf("spec: {cluster: %s}", b.namespace)))
	must(t, cluster.Apply(step(t), b.namespace, objects[0]))
	registrar := kube.Ref{Kind: "consulregistrar", Namespace: b.namespace, Name: objects[0].GetName()}
	must(t, cluster.Patch(step(t), claim, "spec: {podSelector: {app: shop}, podPort: 8500, register: {}}"))
	b.waitReady(registrar, claim)

	program, err := tools.Consul.Path(step(t))
	must(t, err)
	image, err := images.PushProgram(step(t), program)
	must(t, err)
	must(t, applyYAML(step(t), claim.Namespace, fmt.Sprintf(shopPods, image)))
	waitFollowed := func() {
		t.Helper()
		must(t, cluster.WaitRollout(step(t), claim.Namespace, "shop"))
		eventually(t, func(ctx context.Context) error {
			pods, podsErr := listPods(ctx, claim.Namespace, "app=shop")
			got, consulErr := shared.consul.Health(ctx, vm.Service)
			var want []string
			for _, pod := range pods {
				if kube.PodReady(&pod) {
					want = append(want, pod.Status.PodIP+":8500 passing")
				}
			}
			slices.Sort(want)
			if len(want) != 2 || !slices.Equal(got, want) {
				return errors.Join(fmt.Errorf("Consul has %q, want %q", got, want), podsErr, consulErr)
			}
			return nil
		})
	}
	must(t, shared.consul.Deregister(step(t), vm))
	waitFollowed()

	t.Log("Consul has a passing instance throughout a rollout of the service, and one of the registrar.")
	looking := calls.Repeat(func(ctx context.Context) (string, error) {
		got, err := shared.consul.Health(ctx, vm.Service)
		if err == nil && !strings.Contains(strings.Join(got, " "), "passing") {
			err = fmt.Errorf("Consul has only %q", got)
		}
		return "", err
	}, 50*time.Millisecond)
	defer looking.Stop()
	workload := "consulregistrar-" + registrar.Name
	b.kubectl("rollout", "restart", "deployment/"+workload)
	must(t, cluster.WaitRollout(step(t), b.namespace, workload))
	kubectl(t, "rollout", "restart", "deployment/shop", "--namespace", claim.Namespace)
	waitFollowed()
	looking.Stop()
	must(t, looking.Calls().Err())

	b.kubectl("delete", "consulregistrar", registrar.Name)
	if left, err := shared.consul.Health(step(t), vm.Service); err != nil || len(left) > 0 {
		t.Errorf("the deleted registrar has left %q (%v)", left, err)
	}
}
