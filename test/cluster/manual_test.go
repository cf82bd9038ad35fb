//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const manualNamespace = "consul-mesh"

var secretID = regexp.MustCompile(`SecretID:\s+(\S+)`)

// TestManual types the commands of the guides, from the install to the uninstall.
func TestManual(t *testing.T) {
	r := built(t, currentRelease)

	t.Run("Helm", func(t *testing.T) {
		wipe(t)
		term := newTerminal(t, r)
		installBy(term, "helm install")
		term.follow(installGuide, "kn-source-consul --version")
		b := followTokenSteps(term)
		term.saveFrom(installGuide, "values.yaml")
		term.follow(installGuide, "helm upgrade")
		b.checkAndRemovePolicies(term)
		db := b.followRollOut(term)

		checkKept := b.guard(db)
		term.follow(upgradeGuide, "helm upgrade")
		term.follow(upgradeGuide, "--for=condition=Ready")
		uninstallChart(term)
		b.carry("later")
		checkKept()
		term.follow(upgradeGuide, "kubectl delete namespace consul-mesh")
		b.waitView("db gone", xds.LacksHost(hostOf(db)))
		term.follow(upgradeGuide, "kubectl delete crd")
		checkNothingLeft(t)
	})

	t.Run("release.yaml", func(t *testing.T) {
		wipe(t)
		term := newTerminal(t, r)
		installBy(term, "kubectl apply -f dist/release.yaml")
		b := followTokenSteps(term)
		term.follow(installGuide, "config/network-policies")
		b.checkAndRemovePolicies(term)
		db := b.followRollOut(term)

		t.Log("The uninstall ends, and takes the hosts out of the mesh only at its second step")
		checkKept := b.guard(db)
		term.follow(upgradeGuide, "--cascade=foreground")
		b.waitCount("pod", none)
		b.waitCount("eventtype", none)
		checkKept()
		term.follow(upgradeGuide, "kubectl -n consul-mesh delete serviceentries")
		b.waitView("db gone", xds.LacksHost(hostOf(db)))
		term.follow(upgradeGuide, "kubectl delete -f dist/release.yaml")
		checkNothingLeft(t)
	})
}

func followTokenSteps(term terminal) *bridge {
	term.t.Helper()
	term.saveFrom(installGuide, "policy.hcl")
	secret := secretID.FindStringSubmatch(term.follow(installGuide, "consul acl policy create"))
	term.t.Cleanup(func() { term.run("consul acl policy delete -name eventing-consul") })
	if secret == nil {
		term.t.Fatal("Consul printed no SecretID")
	}
	term.save("token", secret[1]+"\n")
	term.save("ca.crt", string(shared.consul.CA.Cert))
	term.follow(installGuide, "kubectl create namespace")
	return bridgeIn(term.t, manualNamespace)
}

// checkAndRemovePolicies can check only that they exist, as the cluster need not enforce them.
func (b *bridge) checkAndRemovePolicies(term terminal) {
	b.t.Helper()
	b.waitCount("networkpolicy", func(count int) bool { return count == 3 })
	kubectl(b.t, "get", "networkpolicy", "eventing-consul-controller", "--namespace", systemNamespace)
	term.follow(installGuide, "delete networkpolicy")
	b.waitCount("networkpolicy", none)
}

// followRollOut applies the rollout guide's first bridge and tries it. It returns an instance that is in the mesh.
func (b *bridge) followRollOut(term terminal) consul.Instance {
	t := b.t
	for _, namespace := range []string{systemNamespace, manualNamespace} {
		eventually(t, refusesPlainPod(namespace))
	}
	for _, file := range []string{"source.yaml", "sink.yaml"} {
		term.saveFrom(rollOutGuide, file)
		term.follow(rollOutGuide, "kubectl apply -f "+file)
	}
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
	return db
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
