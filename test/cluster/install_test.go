//go:build cluster

package cluster

// This file alone knows how a release gets on and off the cluster. The checks see only the pods that result.

import (
	"context"
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const systemNamespace, controllerDeployment = "eventing-consul", "eventing-consul-controller"

// installed is the release that this run has left on the cluster, if any.
var installed release

func built(t *testing.T, build func() (release, error)) release {
	t.Helper()
	r, err := build()
	must(t, err)
	return r
}

// needCurrent installs the current release, unless an earlier test has.
func needCurrent(t *testing.T) {
	t.Helper()
	if r := built(t, currentRelease); installed != r {
		install(t, r)
	}
}

// install follows the manual's install, but for the build.
func install(t *testing.T, r release) {
	t.Helper()
	must(t, claimNamespace(step(t), systemNamespace))
	upgrade(t, r)
	newTerminal(t, r).run(fromManual(t, "rollout restart deployment/eventing-controller"), "kubectl")
	must(t, cluster.WaitRollout(step(t), knative.Namespace, "eventing-controller"))
}

func upgrade(t *testing.T, r release) {
	t.Helper()
	installed = ""
	newTerminal(t, r).run(fromManual(t, "kubectl apply -f dist/release.yaml"), "kubectl")
	installed = r
}

// uninstall is the last step of the manual's, which comes after the bridge and its entries.
func uninstall(t *testing.T) {
	t.Helper()
	r := installed
	installed = ""
	newTerminal(t, r).run(fromManual(t, "kubectl delete -f dist/release.yaml"), "kubectl delete")
}

// wipe takes any release off the cluster, whatever an earlier test or run has left of it.
func wipe(t *testing.T) {
	t.Helper()
	installed = ""
	kubectl(t, "delete", "--ignore-not-found", "--filename", built(t, currentRelease).manifest())
	deleteNamespace(t, manualNamespace)
}

func deleteNamespace(t *testing.T, name string) {
	t.Helper()
	eventually(t, func(ctx context.Context) error {
		err := cluster.Client.CoreV1().Namespaces().Delete(ctx, name, metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(fmt.Errorf("the namespace %s is still there", name), err)
	})
}

// imagesOf gives the image of each component, as the controller's Deployment names them.
func imagesOf(t *testing.T, r release) map[string]string {
	t.Helper()
	objects, err := kube.ParseFile(r.manifest())
	must(t, err)
	for _, object := range objects {
		if object.GetKind() != "Deployment" {
			continue
		}
		deployment, err := kube.Into[appsv1.Deployment](object)
		must(t, err)
		container, env := deployment.Spec.Template.Spec.Containers[0], map[string]string{}
		for _, variable := range container.Env {
			env[variable.Name] = variable.Value
		}
		return map[string]string{"controller": container.Image, "adapter": env["ADAPTER_IMAGE"], "sink": env["SINK_IMAGE"]}
	}
	t.Fatalf("%s has no Deployment", r.manifest())
	return nil
}
