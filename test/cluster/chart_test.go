//go:build cluster

package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// hardestToKeep adds to the reference's bridge all that could make an uninstall take a host away.
const hardestToKeep = `
bridge: {sink: {spec: {deletionPolicy: Delete, delegations: [{namespace: consul-mesh-team, services: ["*"]}]}}}
networkPolicies: {enabled: true}
administratorsOnly: {enabled: true}
`

func TestChartLifecycle(t *testing.T) {
	current := built(t, currentRelease)
	wipe(t)
	term := newTerminal(t, current)
	term.saveFrom(helmGuide, "values.yaml")

	t.Log("One command installs the CRDs, the namespaces and a working bridge")
	ctx, secret := step(t), make(chan error, 1)
	go func() { secret <- furnishOnceCreated(ctx) }()
	term.follow(helmGuide, "helm upgrade --install")
	must(t, <-secret)
	b := bridgeIn(t, manualNamespace)
	b.waitReady(b.broker, b.source, b.sink, b.trigger)
	b.waitImages(current, 2)
	own, claimed := b.carry("own"), b.carry("claimed")
	checkKept := b.guard(own, claimed)

	term.save("more.yaml", hardestToKeep)
	apply := strings.TrimSpace(fromManual(t, helmGuide, "helm upgrade --install").Text) + " --values more.yaml"
	term.run(apply)
	team := b.claim(claimed)
	identities := func() string {
		return b.kubectl("get", "--output", "jsonpath={.items[*].metadata.uid}", "namespace/"+b.namespace,
			"broker/default", "consulsource/consul", "istiosink/istio", "trigger/consul-to-istio", "networkpolicy/eventing-consul-sink")
	}
	before := identities()

	t.Log("An upgrade updates the CRDs and leaves a pause alone, and a rollback takes the CRDs back")
	b.waitSinkTakesNewField(false)
	must(t, cluster.Patch(step(t), b.sink, "spec: {paused: true}"))
	newTerminal(t, withNewField(t, current)).follow(upgradeGuide, "helm upgrade")
	b.waitSinkTakesNewField(true)
	if paused := b.kubectl("get", "istiosink/istio", "--output", "jsonpath={.spec.paused}"); paused != "true" {
		t.Errorf("after the upgrade, paused is %q", paused)
	}
	must(t, cluster.Patch(step(t), b.sink, "spec: {paused: null}"))
	term.follow(upgradeGuide, "--for=condition=Ready")
	term.follow(upgradeGuide, "helm rollback")
	b.waitSinkTakesNewField(false)

	t.Log("The bridge outlives being turned off")
	term.run(apply + " --set bridge.enabled=false,networkPolicies.enabled=false")
	b.carry("off")
	term.run(apply)

	t.Log("After an uninstall, both hosts still follow Consul")
	uninstallChart(term)
	b.grow(own)
	b.grow(claimed)

	t.Log("A new install adopts it all")
	term.run(apply)
	b.waitReady(b.source, b.sink, b.trigger, team)
	b.carry("again")
	checkKept()
	if after := identities(); after != before {
		t.Errorf("the bridge's objects were %s, and are now %s", before, after)
	}

	t.Log("The guide's further steps remove the hosts, also the team's")
	uninstallChart(term)
	term.follow(upgradeGuide, "kubectl delete namespace consul-mesh")
	b.waitView("its own host gone", xds.LacksHost(hostOf(own)))
	b.waitView("the claimed host gone", xds.LacksHost(hostOf(claimed)))
	if left := kubectl(t, "get", "serviceentries,workloadentries,rolebindings", "--namespace", team.Namespace, "--output", "name"); left != "" {
		t.Errorf("the team still has %s", left)
	}
	term.follow(upgradeGuide, "kubectl delete crd")
	checkNothingLeft(t)
}

// furnishOnceCreated waits for the chart to create the bridge's namespace, and adds the Secret that its source waits for.
func furnishOnceCreated(ctx context.Context) error {
	err := poll.Until(ctx, func() error {
		_, err := cluster.Client.CoreV1().Namespaces().Get(ctx, manualNamespace, metav1.GetOptions{})
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(claimNamespace(ctx, systemNamespace), claimNamespace(ctx, manualNamespace), createToken(ctx, manualNamespace))
}

// withNewField makes a release whose chart has one more field in the IstioSink's CRD.
func withNewField(t *testing.T, r release) release {
	t.Helper()
	term, dist := newTerminal(t, r), t.TempDir()
	term.run("tar -xzf dist/eventing-consul-*.tgz")
	file := filepath.Join(term.dir, "eventing-consul", "crds", "sinks.knative.dev_istiosinks.yaml")
	crd, err := os.ReadFile(file)
	must(t, err)
	const neighbour = "\n              deletionPolicy:\n"
	must(t, os.WriteFile(file, []byte(strings.Replace(string(crd), neighbour, "\n              newField: {type: string}"+neighbour, 1)), 0o600))
	term.run("helm package eventing-consul --version 99.0.0 --destination " + dist)
	return release(dist)
}

func (b *bridge) waitSinkTakesNewField(want bool) {
	b.t.Helper()
	probe, err := kube.Parse("{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: probe}, spec: {sources: [{name: a}], newField: a}}")
	must(b.t, err)
	eventually(b.t, func(ctx context.Context) error {
		err := cluster.DryRun(ctx, b.namespace, probe[0])
		switch {
		case want:
			return err
		case err == nil:
			return errors.New("the CRD has newField")
		case strings.Contains(err.Error(), "newField"):
			return nil
		}
		return err
	})
}

func TestChartTakesOverReleaseYAML(t *testing.T) {
	previous, current := built(t, previousRelease), built(t, currentRelease)
	wipe(t)
	install(t, previous)
	b := startBridge(t, nil)
	web := b.carry("web")
	checkKept := b.guard(web)

	installed = ""
	term := newTerminal(t, current)
	term.follow(upgradeGuide, "--take-ownership")
	b.waitImages(current, 2)
	// The first release's CRD lacks this field.
	must(t, cluster.Patch(step(t), b.sink, "spec: {output: Kubernetes}"))
	b.carry("db")

	t.Log("The way back")
	uninstallChart(term)
	upgrade(t, current)
	b.waitReady(b.source, b.sink, b.trigger)
	b.grow(web)
	checkKept()
	installed = "" // The objects that were kept still have Helm's marks.
}

func TestChartUnderAnotherName(t *testing.T) {
	current := built(t, currentRelease)
	wipe(t)
	b, term := prepareBridge(t), newTerminal(t, current)
	chart := "other dist/eventing-consul-*.tgz --namespace " + b.namespace
	const advice = "helm upgrade --install eventing-consul CHART --namespace eventing-consul"
	if out, err := term.try("helm install " + chart); err == nil || !strings.Contains(out, advice) {
		t.Fatalf("got %v, want a failure that says %q:\n%s", err, advice, out)
	}

	wipe(t)
	term.run("helm install " + chart + " --skip-crds --wait")
	term.saveFrom(helmGuide, "values.yaml")
	term.run("helm upgrade " + chart + " --values values.yaml --wait --set bridge.namespace=" + b.namespace)
	b.carry("web")
	term.run("helm uninstall other --wait --namespace " + b.namespace)
}
