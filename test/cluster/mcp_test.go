//go:build cluster

package cluster

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func TestServedSinkOutlivesTheChart(t *testing.T) {
	current := built(t, currentRelease)
	wipe(t)
	must(t, claimNamespace(step(t), systemNamespace))
	b, term := bridgeIn(t, manualNamespace), newTerminal(t, current)
	must(t, createToken(step(t), b.namespace))
	term.saveFrom(helmGuide, "values.yaml")
	term.run("helm install eventing-consul dist/eventing-consul-*.tgz --namespace eventing-consul --values values.yaml" +
		" --set bridge.sink.spec.output=MCP")
	b.waitReady(b.source, b.sink, b.trigger)
	address := b.kubectl("get", "istiosink/istio", "--output", "jsonpath={.status.mcp.address}")

	first := b.behindNewIstiod("istiod-before", address)
	_, err := cluster.WaitCondition(step(t), b.sink, kube.Condition{Type: "IstiodConnected", Status: "True"})
	must(t, err)
	web := first.carry("served")
	checkKept := first.guard(web)
	b.waitCount("serviceentry", none)

	t.Log("After an uninstall, that istiod still gets changes, and another can start")
	uninstallChart(term)
	added := first.grow(web)
	b.behindNewIstiod("istiod-after", address).waitEndpoints(web, added)
	checkKept()
}

// behindNewIstiod starts a copy of the shared istiod that also reads a sink, and gives the bridge as a sidecar sees it there.
func (b *bridge) behindNewIstiod(name, address string) *bridge {
	b.t.Helper()
	deployments := cluster.Client.AppsV1().Deployments(istioNamespace)
	original, err := deployments.Get(step(b.t), "istiod", metav1.GetOptions{})
	must(b.t, err)
	// By this label the sink knows an istiod's pod, and so its address.
	labels := map[string]string{"app": "istiod", "copy": name}
	pod := original.Spec.Template.Spec
	pod.Volumes = []corev1.Volume{{Name: "mesh", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}}}
	pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "mesh", MountPath: "/mesh"}}
	pod.Containers[0].Args = append(pod.Containers[0].Args, "--meshConfig=/mesh/mesh")

	mesh := fmt.Appendf(nil, "configSources: [{address: 'k8s://'}, {address: %q}]", address)
	must(b.t, cluster.ApplySecret(step(b.t), istioNamespace, name, map[string][]byte{"mesh": mesh}))
	b.t.Cleanup(func() {
		if b.t.Failed() {
			b.t.Log(describe(istioNamespace))
		}
		kubectl(b.t, "delete", "--namespace", istioNamespace, "--ignore-not-found", "deployment,secret", name)
	})
	_, err = deployments.Create(step(b.t), &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod},
		},
	}, metav1.CreateOptions{})
	must(b.t, err)
	must(b.t, cluster.WaitRollout(step(b.t), istioNamespace, name))

	port, err := forward(step(b.t), istioNamespace, "deployment/"+name, 15010)
	b.t.Cleanup(port.close)
	must(b.t, err)
	behind := *b
	behind.sidecar, err = xds.Dial(step(b.t), port.address, xds.Options{Namespace: b.namespace})
	must(b.t, err)
	b.t.Cleanup(behind.sidecar.Close)
	return &behind
}
