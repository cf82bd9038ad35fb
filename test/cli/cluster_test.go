package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// stopCluster is for TestMain to call.
var stopCluster = func() {}

// sharedCluster has the CRDs and no controllers, so that what a test writes stays as it is.
var sharedCluster = sync.OnceValues(func() (*kube.Cluster, error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "eventing-consul-")
	if err != nil {
		return nil, err
	}
	cluster, err := kube.Start(ctx, dir)
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	stopCluster = func() {
		cluster.Stop()
		os.RemoveAll(dir)
	}
	if err := istiod.InstallCRDs(ctx, cluster); err != nil {
		return nil, err
	}
	if _, err := cluster.Kubectl(ctx, "apply", "--server-side", "-f", "config/crds", "-f", "test/internal/standin/manifest.yaml"); err != nil {
		return nil, err
	}
	_, err = cluster.Kubectl(ctx, "wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")
	return cluster, err
})

// namespace is one test's part of the shared cluster.
type namespace struct {
	t       *testing.T
	cluster *kube.Cluster
	name    string
}

func newNamespace(t *testing.T, prefix string) *namespace {
	t.Helper()
	cluster, err := sharedCluster()
	must(t, err)
	created, err := cluster.Client.CoreV1().Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix + "-"}}, metav1.CreateOptions{})
	must(t, err)
	return &namespace{t: t, cluster: cluster, name: created.Name}
}

func (n *namespace) args(line string) []string {
	return append(strings.Fields(line), "--kubeconfig", n.cluster.Kubeconfig, "-n", n.name)
}

// says runs a command line, and checks its exit code and what it shows.
func (n *namespace) says(line string, exitCode int, patterns ...string) {
	n.t.Helper()
	must(n.t, run(n.t, exitCode, n.args(line)...).shows(patterns...))
}

func (n *namespace) apply(manifest string) []*kube.Object {
	n.t.Helper()
	objects, err := kube.Parse(manifest)
	must(n.t, err)
	must(n.t, n.cluster.Apply(n.t.Context(), n.name, objects...))
	return objects
}

// applyReady also writes the status that each object's controller would.
func (n *namespace) applyReady(documents ...string) {
	n.t.Helper()
	const ready = `{"status": {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]}}`
	for _, object := range n.apply(strings.Join(documents, "\n---\n")) {
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		_, err := n.cluster.Dynamic.Resource(resource).Namespace(n.name).
			Patch(n.t.Context(), object.GetName(), types.MergePatchType, []byte(ready), metav1.PatchOptions{}, "status")
		must(n.t, err)
	}
}

var bareMetadata = regexp.MustCompile(`metadata: \{name: ([^,}]+)\}`)

// place names the namespace in a document that has none.
func (n *namespace) place(document string) string {
	return bareMetadata.ReplaceAllString(document, "metadata: {name: $1, namespace: "+n.name+"}")
}

// applyPreview writes the entries that a sink would.
func (n *namespace) applyPreview(documents ...string) {
	n.t.Helper()
	var objects, remarks bytes.Buffer
	manifest := n.place(strings.Join(documents, "\n---\n"))
	streams := genericiooptions.IOStreams{In: strings.NewReader(manifest), Out: &objects, ErrOut: &remarks}
	if plugin.Run(n.t.Context(), strings.Fields("preview -f - -o yaml"), streams) != 0 {
		n.t.Fatal(&remarks)
	}
	n.apply(objects.String())
}

func (n *namespace) get(kind, jsonPath string) string {
	n.t.Helper()
	out, err := n.cluster.Kubectl(n.t.Context(), "get", kind, "-n", n.name, "-o", "jsonpath="+jsonPath)
	must(n.t, err)
	return out
}

func document(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: {%s}", apiVersion, kind, name, spec)
}

// setStatus writes fields of an object's status, given as JSON without the braces.
func (n *namespace) setStatus(object, fields string) {
	n.t.Helper()
	n.kubectl("patch", object, "--subresource=status", "--type=merge", "-p", `{"status": {`+fields+`}}`)
}
