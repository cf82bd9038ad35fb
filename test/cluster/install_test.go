//go:build cluster

package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const systemNamespace, controllerDeployment = "eventing-consul", "eventing-consul-controller"

// installed is the release.yaml that this run has left on the cluster, if any.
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
		wipe(t)
		install(t, r)
	}
}

// install follows the install guide with release.yaml.
func install(t *testing.T, r release) {
	t.Helper()
	installBy(newTerminal(t, r), "kubectl apply -f dist/release.yaml")
	installed = r
}

// installBy follows the install guide, with the one of its commands that has some text.
func installBy(term terminal, command string) {
	term.t.Helper()
	installed = ""
	must(term.t, claimNamespace(step(term.t), systemNamespace))
	term.follow(installGuide, command)
	term.follow(installGuide, "rollout status")
	term.follow(installGuide, "rollout restart")
	must(term.t, cluster.WaitRollout(step(term.t), knative.Namespace, "eventing-controller"))
}

// upgrade follows the upgrade guide with release.yaml.
func upgrade(t *testing.T, r release) {
	t.Helper()
	installed = ""
	newTerminal(t, r).follow(upgradeGuide, "kubectl apply -f dist/release.yaml")
	must(t, cluster.WaitRollout(step(t), systemNamespace, controllerDeployment))
	installed = r
}

// uninstallChart runs the first step of the uninstall with Helm, and waits until the controller has ended.
func uninstallChart(term terminal) {
	term.t.Helper()
	term.follow(upgradeGuide, "helm uninstall")
	eventually(term.t, func(ctx context.Context) error {
		pods, err := listPods(ctx, systemNamespace, "")
		if err == nil && len(pods) > 0 {
			err = fmt.Errorf("the pod %s is still there", pods[0].Name)
		}
		return err
	})
}

// wipe takes any release off the cluster, whatever an earlier test or run has left of it. Helm's records go with the namespace.
func wipe(t *testing.T) {
	t.Helper()
	installed = ""
	kubectl(t, "delete", "--ignore-not-found", "--filename", built(t, currentRelease).manifest(), "--filename", "config/samples/administrators-only.yaml")
	deleteNamespace(t, manualNamespace)
}

var productName = regexp.MustCompile(`.*(eventing-consul|consulsources|istiosinks|serviceclaims|consulregistrars).*`)

func checkNothingLeft(t *testing.T) {
	t.Helper()
	left := kubectl(t, "get", "--output", "name",
		"namespaces,customresourcedefinitions,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings")
	if found := productName.FindAllString(left, -1); found != nil {
		t.Errorf("the uninstall left %v", found)
	}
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
		return map[string]string{"controller": container.Image, "adapter": env["ADAPTER_IMAGE"], "sink": env["SINK_IMAGE"], "registrar": env["REGISTRAR_IMAGE"]}
	}
	t.Fatalf("%s has no Deployment", r.manifest())
	return nil
}
