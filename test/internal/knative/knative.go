// Package knative runs Knative Eventing's channel-based Broker from the user's own programs and
// manifests, as pods of the local stack.
package knative

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

// Namespace is where Knative's pods run.
const Namespace = "knative-eventing"

// manifests lists what is applied from config/, in stages, the pods last. The webhooks are left out, as the API
// server can't reach a Service here.
var manifests = [][]string{
	{"core/100-namespace.yaml"},
	{
		"core/200-*.yaml", "core/configmaps/*.yaml", "core/roles/*.yaml", "core/resources/*.yaml", "400-config-eventing-*.yaml",
		"brokers/mt-channel-broker/roles/*.yaml",
		"channels/in-memory-channel/200-*.yaml", "channels/in-memory-channel/configmaps/*.yaml",
		"channels/in-memory-channel/roles/*.yaml", "channels/in-memory-channel/resources/*.yaml",
		"channels/in-memory-channel/webhooks/secret.yaml",
	},
	{
		"core/deployments/controller.yaml",
		"brokers/mt-channel-broker/deployments/controller.yaml", "brokers/mt-channel-broker/deployments/broker-*.yaml",
		"channels/in-memory-channel/deployments/*.yaml",
	},
}

// Knative's controllers want a ready endpoint for each of these Services. The address is only for
// show, as Kubernetes takes no loopback address here and the cluster proxy goes by pods.
var dataPlane = []string{"broker-ingress", "broker-filter", "imc-dispatcher"}

const endpointSlice = `
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[1]s, labels: {kubernetes.io/service-name: %[1]s}}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]
`

// Start installs Knative from dir, which holds bin/ and config/, and waits for its pods. Encryption may be nil.
func Start(ctx context.Context, dir string, cluster *kube.Cluster, runner *pods.Runner, encryption *Encryption) error {
	var deployments []string
	for i, stage := range manifests {
		if encryption != nil && i == len(manifests)-1 {
			if err := encryption.configure(ctx, cluster); err != nil {
				return err
			}
		}
		names, err := applyStage(ctx, dir, stage, cluster, editsByKind{
			"Deployment":               func(deployment *kube.Object) error { return adapt(deployment, dir, runner, encryption) },
			"CustomResourceDefinition": dropConversion,
		})
		if err != nil {
			return err
		}
		deployments = append(deployments, names...)
	}
	for _, service := range dataPlane {
		slice, err := kube.Parse(fmt.Sprintf(endpointSlice, service))
		if err != nil {
			return err
		}
		if err := cluster.Apply(ctx, Namespace, slice...); err != nil {
			return err
		}
	}
	for _, name := range deployments {
		if err := cluster.WaitRollout(ctx, Namespace, name); err != nil {
			return fmt.Errorf("%w\n%s", err, runner.Tails(Namespace, 10))
		}
	}
	return nil
}

type editsByKind map[string]func(*kube.Object) error

// applyStage edits and applies one stage's manifests, and gives the names of its Deployments.
func applyStage(ctx context.Context, dir string, stage []string, cluster *kube.Cluster, edits editsByKind) ([]string, error) {
	objects, err := load(dir, stage)
	if err != nil {
		return nil, err
	}
	var deployments []string
	for _, object := range objects {
		if object.GetKind() == "Deployment" {
			deployments = append(deployments, object.GetName())
		}
		if edit := edits[object.GetKind()]; edit != nil {
			if err := edit(object); err != nil {
				return nil, err
			}
		}
	}
	return deployments, cluster.ApplyUnordered(ctx, Namespace, objects...)
}

func load(dir string, patterns []string) ([]*kube.Object, error) {
	var all []*kube.Object
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(dir, "config", pattern))
		if len(paths) == 0 {
			return nil, fmt.Errorf("KNATIVE_DIR has no config/%s", pattern)
		}
		for _, path := range paths {
			objects, err := kube.ParseFile(path)
			if err != nil {
				return nil, err
			}
			all = append(all, objects...)
		}
	}
	return all, nil
}

// adapt tells the runner of a Deployment's program, and drops its liveness probe, which a small
// machine that starts everything at once would fail.
func adapt(object *kube.Object, dir string, runner *pods.Runner, encryption *Encryption) error {
	deployment, err := kube.Into[appsv1.Deployment](object)
	if err != nil {
		return err
	}
	container := &deployment.Spec.Template.Spec.Containers[0]
	container.LivenessProbe = nil
	program, err := exec.LookPath(filepath.Join(dir, "bin", path.Base(container.Image)))
	if err != nil {
		return fmt.Errorf("KNATIVE_DIR: %w", err)
	}
	image := pods.Image{Path: program, Env: []string{"KUBERNETES_MIN_VERSION=1.0.0"}, Isolated: true}
	if encryption != nil {
		image = encryption.wrap(image)
	}
	runner.AddImage(container.Image, image)
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(deployment)
	return err
}
