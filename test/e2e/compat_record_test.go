package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const storedKey = "a key for these tests alone"

// A scene is a bridge with a history, of which a release records what it has stored and what Consul had then.
type scene struct {
	// suffix sets its namespace apart from those of the release's other scenes.
	suffix           string
	objects, catalog string
}

var (
	objectsScene = scene{objects: "stored.yaml", catalog: "consul.json"}
	mcpScene     = scene{suffix: "-mcp", objects: "mcp.yaml", catalog: "mcp.json"}
	pausedScene  = scene{suffix: "-paused", objects: "paused.yaml", catalog: "paused.json"}
)

// storedCatalog is what Consul had when a release's objects were read.
type storedCatalog struct {
	// Instances are those of services whose first port reaches all of them.
	Instances []consul.Instance
	// Roles are those of services whose every port reaches only itself.
	Roles []consul.Instance `json:",omitempty"`
	// Held had left Consul, and their removal was held.
	Held []consul.Instance `json:",omitempty"`
	// Left had left Consul during a pause.
	Left []consul.Instance `json:",omitempty"`
}

// release is a scene's bridge, and the team that has claimed some of its services.
type release struct {
	*fixture
	team team
}

func TestCompatRecord(t *testing.T) {
	t.Parallel()
	name := pins.Recording()
	if name == "" {
		return
	}
	for scene, play := range map[scene]func(release) storedCatalog{
		objectsScene: func(r release) storedCatalog { return r.playHistory(sinks.OutputKubernetes) },
		mcpScene:     func(r release) storedCatalog { return r.playHistory(sinks.OutputMCP) },
		pausedScene:  release.playPause,
	} {
		t.Run(scene.objects, func(t *testing.T) {
			t.Parallel()
			r := prepareRelease(t, name, scene)
			r.record(scene, play(r))
		})
	}
}

// prepareRelease is prepare with a fixed namespace, which the stored names and hashes depend on.
func prepareRelease(t *testing.T, name string, s scene) release {
	t.Helper()
	f := &fixture{t: t, stack: shared, istiod: shared.Istiod, sidecarOptions: xds.Options{Listeners: true}}
	f.Namespace = "compat-" + notInName.ReplaceAllString(name, "-") + s.suffix
	for _, namespace := range []string{f.Namespace, f.Namespace + "-team"} {
		f.eventually(func(ctx context.Context) error {
			if _, err := f.stack.Get(ctx, kube.Ref{Kind: "namespace", Name: namespace}); !apierrors.IsNotFound(err) {
				return errors.Join(errors.New("the namespace of an earlier run is still there"), err)
			}
			return nil
		})
	}
	f.must(f.stack.ApplyBroker(f.ctx(), f.Namespace))
	f.Consul = f.startConsul(consul.Options{})
	t.Cleanup(f.finish)
	f.setSecretEntries("signing", map[string]string{"key": storedKey})
	f.SourcePatches = []string{quickResync, "spec: {signingSecret: signing}"}
	f.SinkPatches = []string{"spec: {sources: [{name: consul, signingSecret: signing}]}"}

	var err error
	f.events, err = f.stack.Record(f.ctx(), f.Namespace, "recorder")
	f.must(err)
	f.connectSidecar()
	return release{f, f.addTeam("team")}
}

// name keeps services apart, since the hosts of all releases and scenes are in one mesh, under the default suffix.
func (r release) name(service string) string { return r.Namespace + "-" + service }

func storedHost(service string) string { return service + ".service.consul" }

// playHistory gives a bridge a history that Consul no longer shows.
func (r release) playHistory(output sinks.Output) (catalog storedCatalog) {
	rules := fmt.Sprintf(`{name: "*-inline", endpoints: Inline}, {name: %q, hosts: {tags: [blue]}}`, r.name("web*"))
	fixedIPs := fmt.Sprintf("{name: %s, virtualIP: %s}, {name: %s, virtualIP: %s}", r.name("db"), r.fixedIP(7), r.name("db-inline"), r.fixedIP(8))
	r.SinkPatches = append(r.SinkPatches,
		// The annotation was used before the hold, and must not release it after an upgrade.
		"metadata: {annotations: {consul.knative.dev/release-removals: earlier}}",
		"spec: {removal: {holdPercent: 1, holdMinServices: 1, holdTimeout: 24h}}",
		fmt.Sprintf("spec: {services: [%s, %s]}", rules, fixedIPs),
		fmt.Sprintf("spec: {delegations: [{namespace: %s, services: [%q]}]}", r.team.Namespace, r.name("shop*")),
	)
	var moving []consul.Instance
	for _, form := range []string{"", "-inline"} {
		web := taggedInstance(r.name("web"+form), 2, 8080, "blue", "version=v1")
		web.Meta = map[string]string{"protocol": "http", "port-admin": "9901"}
		failing := web.WithStatus("critical")
		failing.Address = "192.0.2.3"
		catalog.Instances = append(catalog.Instances, web, failing, instance(r.name("shop"+form), 5))
		catalog.Held = append(catalog.Held, instance(r.name("held"+form), 4))
		moving = append(moving, taggedInstance(r.name("db"+form), 1, 5432))
		for _, machine := range []int{6, 7} {
			nomad := r.name("nomad" + form)
			catalog.Roles = append(catalog.Roles, taggedInstance(nomad, machine, 4646, "http"), taggedInstance(nomad, machine, 4647, "rpc"))
		}
	}
	all := slices.Concat(catalog.Instances, catalog.Roles, catalog.Held, moving)
	r.register(all...)
	if output == sinks.OutputMCP {
		r.SinkPatches = append(r.SinkPatches, stack.OverMCP)
	}
	r.applyBridge()
	r.must(r.stack.WaitBridge(r.ctx(), r.Bridge))
	if output == sinks.OutputMCP {
		r.follow()
	}
	r.waitPorts(all)

	// A selector of pods keeps the WorkloadEntries, also over MCP.
	for service, spec := range map[string]string{r.name("shop"): "podSelector: {app: shop}", r.name("shop-inline"): ""} {
		r.team.waitReady(r.team.claim(service, spec))
		r.eventually(func(context.Context) error {
			for _, entry := range r.entries() {
				if entry.GetLabels()["consul.knative.dev/service"] == service && entry.GetNamespace() != r.team.Namespace {
					return fmt.Errorf("%s has not moved", entry.GetName())
				}
			}
			return nil
		})
	}

	// From here on, only the ServiceEntries know these hosts' addresses and ports.
	r.patch(r.Sink(), fmt.Sprintf("spec: {services: [%s]}", rules))
	for _, old := range moving {
		moved := taggedInstance(old.Service, 1, 6432).WithStatus("warning")
		r.register(moved)
		r.deregister(old)
		r.waitCluster(storedHost(moved.Service), old.Port, "", moved.Endpoint())
		r.waitCluster(storedHost(moved.Service), moved.Port, "", moved.Endpoint())
		catalog.Instances = append(catalog.Instances, moved)
	}
	r.deregister(catalog.Held...)
	r.eventually(func(context.Context) error {
		if sources := readAs[sinks.IstioSink](r.fixture, r.Sink()).Status.Sources; len(sources) != 1 || int(sources[0].HeldRemovals) != len(catalog.Held) {
			return fmt.Errorf("the sources are %+v, want %d held removals", sources, len(catalog.Held))
		}
		return nil
	})
	if output == sinks.OutputMCP {
		r.waitSaved()
	}
	return catalog
}

// fixedIP is an address that no other release or scene has.
func (r release) fixedIP(n int) string {
	hash := crc32.ChecksumIEEE([]byte(r.Namespace))
	return fmt.Sprintf("241.%d.%d.%d", byte(hash>>8), byte(hash), n)
}

// playPause has services change, come and go while the sink is paused.
func (r release) playPause() (catalog storedCatalog) {
	r.SinkPatches = append(r.SinkPatches, `spec: {services: [{name: "*-inline", endpoints: Inline}]}`)
	for _, form := range []string{"", "-inline"} {
		catalog.Left = append(catalog.Left, instance(r.name("web"+form), 1), instance(r.name("db"+form), 2))
		catalog.Instances = append(catalog.Instances, instance(r.name("web"+form), 3), instance(r.name("job"+form), 4))
	}
	r.register(catalog.Left...)
	r.applyBridge()
	r.waitPorts(catalog.Left)
	r.patch(r.Sink(), "spec: {paused: true}")
	r.waitWaiting(0)
	r.register(catalog.Instances...)
	r.deregister(catalog.Left...)
	r.waitWaiting(len(byService(slices.Concat(catalog.Left, catalog.Instances))))
	r.waitListings(2)
	r.waitRenewal(r.Sink(), time.Now())
	if readAs[coordinationv1.Lease](r.fixture, r.leaseOf(r.Sink())).Annotations["consul.knative.dev/waiting"] == "" {
		r.t.Fatal("the Lease has no backlog")
	}
	return catalog
}

func (r release) waitWaiting(services int) {
	r.t.Helper()
	r.eventually(func(context.Context) error {
		if pause := readAs[sinks.IstioSink](r.fixture, r.Sink()).Status.Pause; pause == nil || int(pause.WaitingServices) != services {
			return fmt.Errorf("the pause is %+v, want %d services to wait", pause, services)
		}
		return nil
	})
}

// waitPorts waits until each port of these instances reaches the healthy ones that have it, and no others.
func (r release) waitPorts(all []consul.Instance) {
	r.t.Helper()
	for service, instances := range byService(all) {
		byPort := map[int][]string{}
		for _, i := range instances {
			if i.Status != "critical" {
				byPort[i.Port] = append(byPort[i.Port], i.Endpoint())
			}
		}
		for port, want := range byPort {
			r.waitCluster(storedHost(service), port, "", slices.Sorted(slices.Values(want))...)
		}
	}
}

func byService(instances []consul.Instance) map[string][]consul.Instance {
	services := map[string][]consul.Instance{}
	for _, i := range instances {
		services[i.Service] = append(services[i.Service], i)
	}
	return services
}

// follow puts the bridge behind an istiod that gets the entries by MCP.
func (r release) follow() {
	r.t.Helper()
	r.waitReady(r.Sink())
	r.waitReachable()
	r.followSink()
}

// entries are those of the bridge's and the team's namespace. Over MCP they are the ones that istiod has.
func (r release) entries() (all []*kube.Object) {
	r.t.Helper()
	if r.served == nil {
		return r.list("serviceentry", "workloadentry")
	}
	for _, namespace := range []string{r.Namespace, r.team.Namespace} {
		served, err := r.istiod.Entries(r.ctx(), namespace)
		r.must(err)
		for _, entry := range served.ServiceEntries {
			all = append(all, r.untyped(entry))
		}
		for _, entry := range served.WorkloadEntries {
			all = append(all, r.untyped(entry))
		}
	}
	return all
}

func (r release) untyped(entry any) *kube.Object {
	r.t.Helper()
	text, err := json.Marshal(entry)
	r.must(err)
	object := &kube.Object{}
	r.must(object.UnmarshalJSON(text))
	return object
}

func (r release) list(kinds ...string) (all []*kube.Object) {
	r.t.Helper()
	for _, kind := range kinds {
		for _, namespace := range []string{r.Namespace, r.team.Namespace} {
			objects, err := r.stack.List(r.ctx(), kind, namespace)
			r.must(err)
			for _, object := range objects {
				all = append(all, &object)
			}
		}
	}
	return all
}

// record writes down what the bridge has stored.
func (r release) record(s scene, catalog storedCatalog) {
	var documents []string
	for _, object := range slices.Concat(r.list("consulsource", "istiosink", "serviceclaim", "trigger", "lease", "configmap"), r.entries()) {
		isOtherTrigger := object.GetKind() == "Trigger" && object.GetName() != r.Trigger().Name
		isOtherConfigMap := object.GetKind() == "ConfigMap" && object.GetLabels()["consul.knative.dev/snapshot"] == ""
		if isOtherTrigger || isOtherConfigMap {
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
		r.must(err)
		documents = append(documents, string(document))
	}
	r.must(pins.Record(s.objects, strings.Join(documents, "---\n")))
	text, err := json.Marshal(catalog)
	r.must(err)
	r.must(pins.Record(s.catalog, strings.ReplaceAll(string(text), `{"Service"`, "\n"+`{"Service"`)+"\n"))
}
