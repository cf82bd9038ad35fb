// Package chart tests the Helm chart with no cluster. test/cluster installs it.
package chart

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/helm"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Values that most tests start from.
const (
	repository = "image: {repository: registry.example/bridge}\n"
	withBridge = repository + "bridge: {enabled: true, source: {spec: {consul: {address: 'https://consul.example:8501'}}}}\n"
	everything = withBridge + "monitoring: {enabled: true}\nnetworkPolicies: {enabled: true}\nadministratorsOnly: {enabled: true}\n"
)

const controller = "Deployment/eventing-consul/eventing-consul-controller"

// watchInputs reads what Helm, kubectl and the scripts will, as the go command would else keep a result after a change there.
var watchInputs = sync.OnceValue(func() error {
	for _, folder := range []string{"charts", "config", "hack"} {
		err := filepath.WalkDir(filepath.Join(tools.Root(), folder), func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
})

func chart(t *testing.T) string {
	t.Helper()
	must(t, watchInputs())
	return helm.Chart()
}

func manifest(t *testing.T, values string, flags ...string) string {
	t.Helper()
	text, err := helm.Template(t.Context(), chart(t), values, flags...)
	must(t, err)
	return text
}

func render(t *testing.T, values string, flags ...string) []*kube.Object {
	t.Helper()
	return parse(t, manifest(t, values, flags...))
}

// added gives the objects that some values add to the least install.
func added(t *testing.T, values string) []*kube.Object {
	t.Helper()
	least := ids(render(t, repository))
	return slices.DeleteFunc(render(t, values), func(o *kube.Object) bool { return slices.Contains(least, helm.ID(o)) })
}

func ids(objects []*kube.Object) (sorted []string) {
	for _, object := range objects {
		sorted = append(sorted, helm.ID(object))
	}
	slices.Sort(sorted)
	return sorted
}

func find(t *testing.T, objects []*kube.Object, id string) *kube.Object {
	t.Helper()
	i := slices.IndexFunc(objects, func(o *kube.Object) bool { return helm.ID(o) == id })
	if i < 0 {
		t.Fatalf("there is no %s among %v", id, ids(objects))
	}
	return objects[i]
}

func parse(t *testing.T, text string) []*kube.Object {
	t.Helper()
	objects, err := kube.Parse(text)
	must(t, err)
	return objects
}

// sample reads a file under config, as kubectl would apply it to a namespace.
func sample(t *testing.T, file, namespace string) []*kube.Object {
	t.Helper()
	objects, err := kube.ParseFile(filepath.Join(tools.Root(), "config", file))
	must(t, err)
	for _, object := range objects {
		object.SetNamespace(namespace)
	}
	return objects
}

func kustomize(t *testing.T, folder string) string {
	t.Helper()
	kubectl, err := tools.Kubectl.Path(t.Context())
	must(t, err)
	return run(t, kubectl, "kustomize", folder)
}

// releaseYAML makes one as ko does, by putting an image in place of each program's import path.
func releaseYAML(t *testing.T, image func(program string) string) string {
	t.Helper()
	return regexp.MustCompile(`ko://\S+`).ReplaceAllStringFunc(kustomize(t, "config"), func(reference string) string {
		return image(path.Base(reference))
	})
}

// run runs a program at the top of the checkout, and returns its output.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = tools.Root(), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

func checkEqual(t *testing.T, want, render []*kube.Object) {
	t.Helper()
	if diff := helm.Diff(want, render); diff != "" {
		t.Errorf("the chart differs (-want +chart); after a change to config, run `make generate`:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
