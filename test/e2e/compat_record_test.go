package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
)

// recordStored gives a bridge a history that Consul no longer shows, and writes down what it has stored.
func recordStored(f *fixture) {
	// All releases' hosts are in one mesh, under the default suffix.
	name := func(service string) string { return f.Namespace + "-" + service }
	rules := fmt.Sprintf(`{name: "*-inline", endpoints: Inline}, {name: %q, hosts: {tags: [blue]}}`, name("web*"))
	fixedIPs := fmt.Sprintf("{name: %s, virtualIP: 241.0.0.7}, {name: %s, virtualIP: 241.0.0.8}", name("db"), name("db-inline"))
	f.SourcePatches = []string{quickResync, "spec: {signingSecret: signing}"}
	f.SinkPatches = []string{
		// The annotation was used before the hold, and must not release it after an upgrade.
		"metadata: {annotations: {consul.knative.dev/release-removals: earlier}}",
		"spec: {sources: [{name: consul, signingSecret: signing}], removal: {holdPercent: 1, holdMinServices: 1, holdTimeout: 24h}}",
		fmt.Sprintf("spec: {services: [%s, %s]}", rules, fixedIPs),
	}
	var catalog storedCatalog
	var moving []consul.Instance
	for _, form := range []string{"", "-inline"} {
		web := taggedInstance(name("web"+form), 2, 8080, "blue", "version=v1")
		web.Meta = map[string]string{"protocol": "http", "port-admin": "9901"}
		failing := web.WithStatus("critical")
		failing.Address = "192.0.2.3"
		catalog.Instances = append(catalog.Instances, web, failing)
		catalog.Held = append(catalog.Held, instance(name("held"+form), 4))
		moving = append(moving, taggedInstance(name("db"+form), 1, 5432))
	}
	all := slices.Concat(catalog.Instances, catalog.Held, moving)
	f.register(all...)
	f.applyBridge()
	f.must(f.stack.WaitBridge(f.ctx(), f.Bridge))
	for _, i := range all {
		if i.Status != "critical" {
			f.waitCluster(i.Service+".service.consul", i.Port, "", i.Endpoint())
		}
	}

	// From here on, only the ServiceEntries know these hosts' addresses and ports.
	f.patch(f.Sink(), fmt.Sprintf("spec: {services: [%s]}", rules))
	for _, old := range moving {
		moved := taggedInstance(old.Service, 1, 6432).WithStatus("warning")
		f.register(moved)
		f.deregister(old)
		f.waitCluster(moved.Service+".service.consul", old.Port, "", moved.Endpoint())
		catalog.Instances = append(catalog.Instances, moved)
	}
	f.deregister(catalog.Held...)
	f.eventually(func(context.Context) error {
		if sources := readAs[sinks.IstioSink](f, f.Sink()).Status.Sources; len(sources) != 1 || int(sources[0].HeldRemovals) != len(catalog.Held) {
			return fmt.Errorf("the sources are %+v, want %d held removals", sources, len(catalog.Held))
		}
		return nil
	})

	var documents []string
	for _, object := range listKinds(f, "consulsource", "istiosink", "trigger", "lease", "serviceentry", "workloadentry") {
		if object.GetKind() == "Trigger" && object.GetName() != f.Trigger().Name {
			continue
		}
		// As in a backup, what belongs to one cluster is left out.
		for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", field)
		}
		delete(object.Object, "status")
		if object.GetKind() == "Lease" {
			delete(object.Object, "spec") // A new pod would wait for this holder.
		}
		document, err := yaml.Marshal(object)
		f.must(err)
		documents = append(documents, string(document))
	}
	f.must(pins.Record("stored.yaml", strings.Join(documents, "---\n")))
	text, err := json.Marshal(catalog)
	f.must(err)
	f.must(pins.Record("consul.json", strings.ReplaceAll(string(text), `{"Service"`, "\n"+`{"Service"`)+"\n"))
}
