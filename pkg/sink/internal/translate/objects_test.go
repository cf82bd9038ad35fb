package translate_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Clusters hold objects in this form. A change here renames or rewrites them all at the next upgrade.
const storedForm = `
tax-api-bim23tbwx6wj-service-consul-bmb333asag23 tax-api-bim23tbwx6wj.service.consul
active-tax-api-bim23tbwx6wj-service-consul-xxw22xkwfj4g active.tax-api-bim23tbwx6wj.service.consul
rpc-tax-api-bim23tbwx6wj-service-dc2-consul-2fqh3yfgh4ba rpc.tax-api-bim23tbwx6wj.service.dc2.consul
admin-port-tax-api-bim23tbwx6wj-service-consul-37v3i7abnmtp admin.port.tax-api-bim23tbwx6wj.service.consul
---
metadata:
  annotations:
    consul.knative.dev/instance: id
    consul.knative.dev/node: node1
    consul.knative.dev/service: tax_api
    consul.knative.dev/source: mesh/dc1
  labels:
    consul.knative.dev/service: tax_api
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: tax_api
  name: tax-api-6gsj4v5vgiqs
  namespace: mesh
spec:
  address: 10.0.1.1
  labels:
    consul.knative.dev/backend: tax-api-rrjm5rzzvtaj
    consul.knative.dev/datacenter: dc1
    consul.knative.dev/unsplit: "true"
    port.consul.knative.dev/admin: "true"
    service.istio.io/canonical-name: tax_api
    service.istio.io/workload-name: tax_api
    tag.consul.knative.dev/active: "true"
  locality: dc1
  ports:
    admin: 1
    main: 8080
  weight: 1
status: {}
---
metadata:
  annotations:
    consul.knative.dev/instance: id
    consul.knative.dev/node: node1
    consul.knative.dev/service: tax_api
    consul.knative.dev/source: mesh/dc2
  labels:
    consul.knative.dev/service: tax_api
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: tax_api
  name: tax-api-istlr4jvxcv2
  namespace: mesh
spec:
  address: 10.0.2.1
  labels:
    consul.knative.dev/backend: tax-api-cmxru3e62zvq
    consul.knative.dev/datacenter: dc2
    service.istio.io/canonical-name: tax_api
    service.istio.io/workload-name: tax_api
    tag.consul.knative.dev/rpc: "true"
  locality: dc2
  ports:
    main: 8080
  weight: 1
status: {}
`

func TestStoredForm(t *testing.T) {
	const spec = `splitByTag: [{tag: rpc}], hosts: {tags: [active]}`
	got := run(t, spec, "tax_api", outcome{}, viewOf(t, 1, `tags: [active], ports: {admin: 1}`), viewOf(t, 2, `tags: [rpc]`))
	var text strings.Builder
	for _, host := range got.Hosts {
		fmt.Fprintln(&text, host.Entry.Name, host.Name())
	}
	for _, entry := range got.Entries {
		object, err := yaml.Marshal(entry)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&text, "---\n%s", object)
	}
	same(t, "objects", "\n"+text.String(), storedForm)
}

func TestPortNamesFitIstio(t *testing.T) {
	fits, over := strings.Repeat("a", 62), strings.Repeat("b", 63)
	got := run(t, "", "web", outcome{}, viewOf(t, 1, fmt.Sprintf(`ports: {%s: 1, %s: 2, Main: 3}`, fits, over))).Entries[0].Spec.Ports
	if len(got) != 4 || got["main"] != 8080 || got[fits] != 1 || got[over] != 0 {
		t.Errorf("the ports are %v, want the last two under other names", got)
	}
}

func TestAliasStaysWithItsSource(t *testing.T) {
	const spec = `hosts: {aliases: ["{name}.{dc}"]}`
	team := viewOf(t, 2, ``)
	team.Origin = events.Origin{Datacenter: "dc1", Namespace: "team"}
	got := run(t, spec, "web", outcome{}, viewOf(t, 1), team)
	got = run(t, spec, "web", got, viewOf(t, 1, ``), team)
	same(t, "the alias", got.routes()[0], "web.dc1:8080 TCP 10.0.2.1:8080")
	got = run(t, spec, "web", got, viewOf(t, 1, ``), viewOf(t, 2, ``))
	same(t, "the alias, once it is free", got.routes()[0], "web.dc1:8080 TCP 10.0.1.1:8080")
}

func TestEnterpriseHost(t *testing.T) {
	view := viewOf(t, 2, ``)
	view.Origin = events.Origin{Datacenter: "DC2", Namespace: "team"}
	same(t, "host", run(t, "", "web", outcome{}, view).Hosts[0].Name(), "web.service.team.ns.default.ap.dc2.dc.consul")
}

func TestPeerHost(t *testing.T) {
	local, imported := viewOf(t, 1, ``), viewOf(t, 2, ``)
	imported.Origin = events.Origin{Datacenter: local.Origin.Datacenter, Peer: "east"}
	same(t, "routes", run(t, `hosts: {aliases: ["{name}.{dc}"]}`, "web", outcome{}, local, imported).routes(), []string{
		"web.dc1:8080 TCP 10.0.1.1:8080", "web.east:8080 TCP 10.0.2.1:8080",
		"web.service.east.peer.consul:8080 TCP 10.0.2.1:8080", "web:8080 TCP 10.0.1.1:8080",
	})
}

func TestSettingsReachTheObjects(t *testing.T) {
	got := run(t, `location: mesh_external, exportTo: [Shop, mesh, ".", shop], subjectAltNames: [" a.example "], serviceAccount: vm,
		sources: [{name: dc1, network: east}, {name: dc2, network: west}],
		services: [{name: Web, virtualIP: " 10.7.7.7", podSelector: {app: web}, podPort: 9000}]`,
		"web", outcome{}, viewOf(t, 1, `weights: {passing: 70000}, tags: [zone=a]`),
		viewOf(t, 2, `health: warning, weights: {warning: 3}, locality: {region: eu, zone: b}`))
	host := &got.Hosts[0].Entry.Spec
	same(t, "host", fmt.Sprintln(host.Location, host.ExportTo, host.SubjectAltNames, host.WorkloadSelector.Labels, host.Ports[0].TargetPort),
		"MESH_EXTERNAL [. shop] [a.example] map[app:web] 9000\n")
	same(t, "fixed addresses", fmt.Sprint(got.Hosts[0].FixedIP, got.Hosts[1].FixedIP), "10.7.7.7 invalid IP")
	for i, want := range []string{"vm east 65535 dc1/a web\n", "vm west 3 eu/b \n"} {
		entry := &got.Entries[i].Spec
		same(t, "entry", fmt.Sprintln(entry.ServiceAccount, entry.Network, entry.Weight, entry.Locality, entry.Labels["app"]), want)
	}
	got = run(t, `sources: [{name: dc1, network: east}], network: own`, "web", outcome{}, viewOf(t, 1, ``))
	same(t, "network", got.Entries[0].Spec.Network, "own")
}

func TestResolution(t *testing.T) {
	for _, c := range []struct {
		setting   string
		instances list
		want      string
		reasons   list
	}{
		{"auto", list{``}, "STATIC []", nil},
		{"auto", list{``, `address: vm`}, "DNS []", nil},
		{"auto", list{``, `address: vm, health: critical`}, "STATIC []", nil},
		{"dns", list{``}, "DNS []", nil},
		{"dns_round_robin", list{`address: vm`}, "DNS_ROUND_ROBIN []", nil},
		{"dns_round_robin", list{``, ``}, "DNS []", list{problem.ResolutionChanged}},
		{"none", list{``, `address: 10.0.1.1`, ``}, "NONE [10.0.1.1 10.0.1.3]", nil},
	} {
		got := run(t, "resolution: "+c.setting, "web", outcome{}, viewOf(t, 1, c.instances...))
		spec, name := &got.Hosts[0].Entry.Spec, fmt.Sprint(c.setting, c.instances)
		same(t, name, fmt.Sprint(spec.Resolution, spec.Addresses), c.want)
		same(t, name, got.reasons, c.reasons)
	}
}

func TestLabels(t *testing.T) {
	type labels = map[string]string
	const pods = `services: [{name: shop, podSelector: {app: shop, tier: front}}`
	for name, c := range map[string]struct {
		spec, instance string
		want           labels
		dropped        bool
	}{
		"both spellings, and Meta wins": {"", `tags: [a|1, b = 2, c=3], meta: {c: "4"}`, labels{"a": "1", "b": "2", "c": "4"}, false},
		"plain tags":                    {"", `tags: [Plain, v1.2, "no label"]`, labels{"tag.consul.knative.dev/plain": "true", "tag.consul.knative.dev/v1.2": "true"}, false},
		"plain tags by glob":            {`labels: {tags: ["v*"]}`, `tags: [plain, v1]`, labels{"tag.consul.knative.dev/v1": "true"}, false},
		"chosen by glob":                {`labels: {tags: ["v*"], meta: []}`, `tags: [version|v1, x=/], meta: {c: d}`, labels{"version": "v1"}, false},
		"invalid":                       {"", `tags: [a b=1, c=/x, =d, e=f]`, labels{"e": "f"}, true},
		"reserved": {
			"", `tags: [security.istio.io/tlsMode=istio, istio.io/rev=x, istio-locality=a, consul.knative.dev/backend=x, tag.consul.knative.dev/a=true]`,
			labels{}, true,
		},
		"another host's pod labels":       {pods + `]`, `tags: [app=shop, tier=front, a=b]`, labels{"a": "b"}, true},
		"those, with the help of its own": {pods + `, {name: web, podSelector: {tier: front, team: x}}]`, `tags: [app=shop]`, labels{"tier": "front", "team": "x"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, c.spec, "web", outcome{}, viewOf(t, 1, c.instance))
			got := result.Entries[0].Spec.Labels
			maps.DeleteFunc(got, func(key, value string) bool {
				return strings.HasPrefix(key, "service.istio.io/") || key == translate.Domain+"/datacenter" || key == translate.Domain+"/backend" && value != "x"
			})
			same(t, "labels", got, c.want)
			if dropped := len(result.reasons) == 1 && result.reasons[0] == problem.LabelDropped; dropped != c.dropped {
				t.Errorf("the reasons are %v", result.reasons)
			}
		})
	}
}

func TestProblemsShowNoSecretAndNoControlCharacter(t *testing.T) {
	view := viewOf(t, 1, `id: "a\e[2J", address: "db://me:hunter2@host"`, `meta: {url: "db://me:hunter2@host"}`)
	view.Oversized = 1
	got := run(t, "", "web", outcome{}, view)
	same(t, "reasons", got.reasons, list{problem.TooLarge, problem.InvalidAddress, problem.LabelDropped})
	if strings.Contains(got.said, "hunter2") || strings.Contains(got.said, "\x1b") {
		t.Errorf("the messages are %q", got.said)
	}
}

func TestUnheardSourceKeepsItsObjects(t *testing.T) {
	for _, spec := range []string{"", `hosts: {mergeDatacenters: true}`} {
		const grpc = `address: vm, meta: {protocol: grpc}`
		before := run(t, spec, "web", outcome{}, viewOf(t, 1, ``), viewOf(t, 2, grpc, grpc))
		after := run(t, spec, "web", before, viewOf(t, 1, ``), catalog.View{Source: "mesh/dc2", Restored: true})
		same(t, "routes", after.sortedRoutes(), before.sortedRoutes())
		same(t, "resolution", after.Hosts[len(after.Hosts)-1].Entry.Spec.Resolution.String(), "DNS")
	}
}

func TestBadSpecs(t *testing.T) {
	for spec, want := range map[string]string{
		`virtualIPRange: 241.0.0.0`:                                                        "virtualIPRange",
		`sources: [{name: a}, {name: a, namespace: mesh}]`:                                 "mesh/a is listed twice",
		`entryMetadata: {labels: {consul.knative.dev/sink: x}}`:                            "is reserved",
		`entryMetadata: {labels: {a: "b c"}}`:                                              `the value of "a" is invalid`,
		`services: [{name: a, entryMetadata: {annotations: {"a,b": c}}}]`:                  `"a": entryMetadata.annotations: the key "a,b" is invalid`,
		`services: [{name: a, virtualIP: x}]`:                                              "virtualIP",
		`services: [{name: a, virtualIP: 10.0.0.1}, {name: b, virtualIP: 10.0.0.1}]`:       `"a" already has 10.0.0.1`,
		`services: [{name: a, podSelector: {"a b": c}}]`:                                   "isn't a valid label key",
		`services: [{name: a, podSelector: {k: v}}, {name: b, podSelector: {k: v, l: w}}]`: "overlaps",
	} {
		if _, err := translate.NewMapping(sinkWith(t, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", spec, err, want)
		}
	}
}
