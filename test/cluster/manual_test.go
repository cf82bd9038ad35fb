//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const manualNamespace = "consul-mesh"

var secretID = regexp.MustCompile(`SecretID:\s+(\S+)`)

// TestManual types the commands of docs/install.md, from the install to the uninstall.
func TestManual(t *testing.T) {
	r := built(t, currentRelease)
	wipe(t)
	install(t, r)

	term, token := newTerminal(t, r), fromManual(t, "consul acl policy create")
	term.save("policy.hcl", fromManual(t, "node_prefix"))
	secret := secretID.FindStringSubmatch(term.run(token, "consul"))
	if secret == nil {
		t.Fatal("Consul printed no SecretID")
	}
	term.save("token", secret[1]+"\n")
	term.save("ca.crt", string(shared.consul.CA.Cert))
	term.run(token, "kubectl create namespace")
	b := bridgeIn(t, manualNamespace)
	term.run(token, "kubectl -n")

	for _, namespace := range []string{systemNamespace, manualNamespace} {
		eventually(t, refusesPlainPod(namespace))
	}
	term.save("bridge.yaml", fromManual(t, "kind: Broker"))
	term.run("kubectl apply -f bridge.yaml", "kubectl")
	b.waitReady(b.broker, b.source, b.sink, b.trigger)
	b.waitCount("eventtype", some)

	t.Log("The sidecar follows a service that comes, grows, fails a check, recovers and goes")
	first, second := b.carry("web"), b.instance("web", 2)
	b.register(second)
	b.waitEndpoints(first, second)
	b.register(first.WithStatus(api.HealthCritical))
	b.waitEndpoints(second)
	b.register(first)
	b.waitEndpoints(first, second)
	db := b.carry("db")
	must(t, shared.consul.Deregister(step(t), first, second))
	b.waitView("web with no endpoints", xds.HasEndpoints(hostOf(first)))

	for _, namespace := range []string{systemNamespace, manualNamespace} {
		checkNoRestarts(t, namespace)
	}

	t.Log("The uninstall ends, and takes the hosts out of the mesh only at its second step")
	steps, checkKept := fromManual(t, "kubectl delete -f dist/release.yaml"), b.guard(db)
	term.run(steps, "kubectl -n consul-mesh delete --cascade")
	b.waitCount("pod", none)
	b.waitCount("eventtype", none)
	checkKept()
	term.run(steps, "kubectl -n consul-mesh delete serviceentries")
	b.waitView("db gone", xds.LacksHost(hostOf(db)))
	uninstall(t)
	left := kubectl(t, "get", "--output", "name", "namespaces,customresourcedefinitions,clusterroles,clusterrolebindings")
	if found := regexp.MustCompile(`.*(eventing-consul|consulsources|istiosinks|serviceclaims).*`).FindAllString(left, -1); found != nil {
		t.Errorf("the uninstall left %v", found)
	}
}

// refusesPlainPod passes where Pod Security is at work, so that the product's pods have had to meet it.
func refusesPlainPod(namespace string) func(context.Context) error {
	return func(ctx context.Context) error {
		pod, err := kube.Parse("{apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {containers: [{name: plain, image: plain}]}}")
		if err != nil {
			return err
		}
		if err = cluster.DryRun(ctx, namespace, pod[0]); err == nil {
			return fmt.Errorf("%s admits a pod with no security context", namespace)
		} else if !strings.Contains(err.Error(), `violates PodSecurity "restricted`) {
			return err
		}
		return nil
	}
}

func checkNoRestarts(t *testing.T, namespace string) {
	t.Helper()
	pods, err := listPods(step(t), namespace, "")
	must(t, err)
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			if container.RestartCount > 0 {
				t.Errorf("%s was restarted: %s", pod.Name, &container.LastTerminationState)
			}
		}
	}
}
