package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// startOfObject tells a block of whole objects from a fragment.
var startOfObject = regexp.MustCompile(`(?m)^apiVersion:`)

func TestManualAndSamplesApply(t *testing.T) {
	t.Parallel()
	const namespace = "manual"
	if err := shared.ApplyNamespace(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	if shared.StandIn != nil {
		if err := shared.ApplyYAML(t.Context(), "", eventPolicyKind); err != nil {
			t.Fatal(err)
		}
	}
	manifests := shippedManifests(t)
	for origin, manifest := range manifests {
		if err := dryRunStrictly(t.Context(), namespace, manifest); err != nil {
			t.Errorf("%s: %v", origin, err)
		}
	}
	t.Logf("Tried %d blocks and files", len(manifests))

	misspelt := strings.Replace(manifests["config/samples/quickstart.yaml"], "  consul:", "  resyncPeriodd: 5s\n  consul:", 1)
	if err := dryRunStrictly(t.Context(), namespace, misspelt); err == nil || !strings.Contains(err.Error(), "resyncPeriodd") {
		t.Errorf("a misspelt field was not named: %v", err)
	}
}

// dryRunStrictly applies a manifest's objects in one namespace, whichever they name, and stores nothing.
func dryRunStrictly(ctx context.Context, namespace, manifest string) error {
	objects, err := kube.Parse(manifest)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := shared.DryRun(ctx, namespace, object); err != nil {
			return err
		}
	}
	return nil
}

// shippedManifests gives the manual's blocks of whole objects and the sample files, by where they are.
func shippedManifests(t *testing.T) map[string]string {
	t.Helper()
	pages, err := manual.Pages()
	if err != nil {
		t.Fatal(err)
	}
	manifests := map[string]string{}
	for _, page := range pages {
		for _, block := range page.In("yaml") {
			if startOfObject.MatchString(block.Text) {
				manifests[fmt.Sprintf("%s:%d", page.Path, block.Line)] = block.Text
			}
		}
	}
	if len(manifests) == 0 {
		t.Fatal("the manual has no objects")
	}
	checkout := os.DirFS(tools.Root())
	for _, folder := range []string{"config/samples", "config/network-policies"} {
		if err := fs.WalkDir(checkout, folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) == ".md" {
				return err
			}
			text, err := fs.ReadFile(checkout, path)
			manifests[path] = string(text)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	return manifests
}

// TestInstallGuide follows the ACL policies of the install guide, and the commands that remove a bridge.
func TestInstallGuide(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true, TLS: true}, sink: `spec: {exportTo: ["."]}`})
	page, err := manual.Read("docs/guides/install.md")
	f.must(err)
	policies := page.In("hcl")
	if len(policies) != 2 {
		t.Fatalf("the page has %d policies, want the least and the further one", len(policies))
	}
	least, further := policies[0].Text, policies[1].Text
	web, db := instance("web", 1), instance("db", 2)
	f.register(web, db)

	t.Log("No rule of the least policy can go")
	for rule := range strings.Lines(strings.TrimPrefix(least, "# policy.hcl\n")) {
		token, err := f.Consul.NewToken(f.ctx(), strings.Replace(least, rule, "", 1))
		f.must(err)
		seen, _, err := f.Consul.Client.Health().Service("web", "", false, &api.QueryOptions{Token: token.Secret})
		f.must(err)
		if len(seen) > 0 {
			t.Errorf("the instances can be seen without %s", rule)
		}
	}

	t.Log("The least policy is enough for services, nodes and checks")
	f.must(f.token.SetRules(f.ctx(), least))
	f.SourcePatches = append(f.SourcePatches, "spec: {nodes: {}, checks: {}, resyncPeriod: 5s}")
	f.applyBridge()
	f.must(f.stack.WaitBridge(f.ctx(), f.Bridge))
	f.waitEndpoints("web", web)
	f.waitEndpoints("db", db)
	sick := instance("web", 3)
	f.register(sick)
	f.waitEndpoints("web", web, sick)
	f.waitEvent(recorder.Is("node.joined", "node-"+sick.Address))
	f.register(sick.WithStatus(api.HealthCritical))
	f.waitEndpoints("web", web)
	f.waitEvent(recorder.Is("check.changed", ""))

	t.Log("exportTo opens one service to other namespaces")
	outsider, err := f.stack.Sidecar(f.ctx(), xds.Options{Namespace: "outside"})
	f.must(err)
	defer outsider.Close()
	f.patch(f.Sink(), `spec: {services: [{name: web, exportTo: ["*"]}]}`)
	_, err = outsider.WaitUntil(f.ctx(), xds.HasEndpoints(f.host("web"), web.Endpoint()))
	f.must(err)
	if slices.Contains(outsider.View().Hosts(), f.host("db")) {
		t.Error("db is seen outside the sink's namespace")
	}

	t.Log("The further rules are enough for keys and user events")
	f.must(f.token.SetRules(f.ctx(), least+further))
	f.patch(f.Source(), "spec: {keys: [{prefix: config/}], events: {}}")
	f.must(f.stack.WaitRollout(f.ctx(), f.Namespace, "consulsource-consul"))
	f.waitReady(f.Source())
	f.must(f.Consul.PutKey(f.ctx(), "config/colour", []byte("red")))
	_, err = f.Consul.FireEvent(f.ctx(), "deploy", nil)
	f.must(err)
	f.waitEvent(recorder.Is("key.put", ""))
	f.waitEvent(recorder.Is("event.fired", ""))

	t.Log("The uninstall's first command leaves the entries, and its second removes them")
	uninstall, err := manual.Read("docs/guides/upgrade.md")
	f.must(err)
	var commands [][]string
	for _, block := range uninstall.In("sh") {
		commands = append(commands, regexp.MustCompile(`(?m)^kubectl -n consul-mesh (delete .*)$`).FindAllStringSubmatch(block.Text, -1)...)
	}
	if len(commands) != 2 {
		t.Fatalf("the uninstall has %d commands in the namespace, want 2", len(commands))
	}
	for i, want := range []int{2, 0} {
		_, err := f.stack.Kubectl(f.ctx(), append(strings.Fields(commands[i][1]), "-n", f.Namespace)...)
		f.must(err)
		for _, kind := range []string{"serviceentry", "workloadentry"} {
			left, err := f.stack.List(f.ctx(), kind, f.Namespace)
			f.must(err)
			if len(left) != want {
				t.Errorf("%q leaves %d of kind %s, want %d", commands[i][0], len(left), kind, want)
			}
		}
	}
}
