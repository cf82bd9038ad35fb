package knative

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/registry"
)

// webhooks is a further stage, for a cluster whose API server can reach a Service.
var webhooks = []string{
	"core/deployments/webhook.yaml", "core/webhooks/*.yaml",
	"channels/in-memory-channel/webhooks/defaulting.yaml", "channels/in-memory-channel/webhooks/resource-validation.yaml",
}

// Install installs Knative from dir on a cluster with a real kubelet, its webhooks too, and waits for its pods.
func Install(ctx context.Context, dir string, cluster *kube.Cluster, images registry.Registry) error {
	var deployments []string
	for _, stage := range append(slices.Clone(manifests), webhooks) {
		names, err := applyStage(ctx, dir, stage, cluster, editsByKind{
			"Deployment": func(deployment *kube.Object) error { return giveImage(ctx, deployment, dir, images) },
		})
		if err != nil {
			return err
		}
		deployments = append(deployments, names...)
	}
	for _, name := range deployments {
		if err := cluster.WaitRollout(ctx, Namespace, name); err != nil {
			return err
		}
	}
	return nil
}

// giveImage wraps a Deployment's program into an image. It drops the liveness probe, which a small machine would fail.
func giveImage(ctx context.Context, object *kube.Object, dir string, images registry.Registry) error {
	deployment, err := kube.Into[appsv1.Deployment](object)
	if err != nil {
		return err
	}
	container := &deployment.Spec.Template.Spec.Containers[0]
	program, err := exec.LookPath(filepath.Join(dir, "bin", path.Base(container.Image)))
	if err != nil {
		return fmt.Errorf("KNATIVE_DIR: %w", err)
	}
	if container.Image, err = images.PushProgram(ctx, program); err != nil {
		return err
	}
	container.LivenessProbe = nil
	container.Env = append(container.Env, corev1.EnvVar{Name: "KUBERNETES_MIN_VERSION", Value: "1.0.0"})
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(deployment)
	return err
}
