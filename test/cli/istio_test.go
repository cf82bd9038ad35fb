package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func (n *namespace) kubectl(args ...string) {
	n.t.Helper()
	_, err := n.cluster.Kubectl(n.t.Context(), append(args, "-n", n.name)...)
	must(n.t, err)
}

func (n *namespace) applyMeshConfig(name, config string) {
	n.t.Helper()
	n.apply(fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {mesh: %q}", name, config))
}

// routedWeb gives a namespace whose sink routes the service web.
func routedWeb(t *testing.T, settings string) *namespace {
	agent, n := startConsul(t, consul.Options{}, instance("web", 1)), newNamespace(t, "mesh")
	bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], "+settings)}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	return n
}

func TestExplainDiscoverySelectors(t *testing.T) {
	n, system := routedWeb(t, ""), newNamespace(t, "istio")
	explain, hidden := "explain web --istio-namespace "+system.name, `- The discoverySelectors in ConfigMap \S+/istio don't match the namespace `+n.name
	system.applyMeshConfig("istio", "discoverySelectors: [{matchLabels: {a: b}}, {matchExpressions: [{key: mesh, operator: Exists}]}]")
	n.says(explain, 1, `^Findings:\n`+hidden)

	t.Log("A user who may not read the mesh config gets a note.")
	n.kubectl("create", "rolebinding", "reader", "--clusterrole=cluster-admin", "--user=reader")
	n.says(explain+" --as reader", 0, `^Notes:\n- Couldn't check whether discoverySelectors hides .* from Istio: .*forbidden`)
	system.kubectl("create", "role", "reader", "--verb=get", "--resource=configmaps", "--resource-name=istio")
	system.kubectl("create", "rolebinding", "reader", "--role=reader", "--user=reader")
	n.says(explain+" --as reader", 1, hidden)

	t.Log("Another revision may be the one that is meant to see it.")
	system.applyMeshConfig("istio-canary", "")
	n.says(explain, 0, `^Notes:\n`+hidden)

	n.kubectl("label", "namespace", n.name, "mesh=yes")
	n.says(explain, 0, `!^Notes`)
	system.applyMeshConfig("istio", "discoverySelectors: 1")
	n.says(explain, 0, `Couldn't check whether .* from Istio: ConfigMap \S+/istio: `)
}

func TestExplainExportToInAmbientMode(t *testing.T) {
	n, system := routedWeb(t, `exportTo: ["."]`), newNamespace(t, "istio")
	explain := "explain web --istio-namespace " + system.name
	honored := func(status string) {
		n.kubectl("patch", "istiosink", "istio", "--subresource=status", "--type=merge", "-p",
			`{"status": {"conditions": [{"type": "Ready", "status": "True"}, {"type": "ExportToHonored", "status": "`+status+`"}]}}`)
	}
	n.says(explain, 0, `^- If this mesh has ambient mode, those callers ignore exportTo`)
	honored("True")
	n.says(explain, 0, `^- Not every namespace sees`, `!ambient`)
	honored("False")
	n.says(explain, 0, `^- This mesh has ambient mode, whose callers ignore exportTo`)

	const visibility = "serviceEntryVisibility: {policies: [{visibility: NAMESPACE, matchingRules: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}}]}]}"
	system.applyMeshConfig("istio", fmt.Sprintf(visibility, "other"))
	n.says(explain, 0, `ignore exportTo`, `!serviceEntryVisibility`)
	system.applyMeshConfig("istio", fmt.Sprintf(visibility, n.name))
	n.says(explain, 0, `^- The serviceEntryVisibility .* from ambient callers in other namespaces`, `!ignore exportTo`)
}

func TestExplainFindsEntryMetadataMissing(t *testing.T) {
	n := routedWeb(t, `entryMetadata: {labels: {istio.io/use-waypoint: egress}, annotations: {note: ours}}`)
	n.kubectl("annotate", "serviceentries", "--all", "theirs=x")
	n.says("explain web", 0)
	n.kubectl("label", "serviceentries", "--all", "istio.io/use-waypoint-")
	n.kubectl("annotate", "serviceentries", "--all", "note-")
	n.says("explain web", 1, `doesn't match .* in its labels, annotations\.$`)
}

func TestPreviewWarnsOfExportTo(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("web", 1))
	for exportTo, want := range map[string]string{`"."`: `^Warning: exportTo .* ambient`, `"*"`: `!Warning`} {
		file := saved(t, sinkYAML("istio", "sources: [{name: consul}], exportTo: ["+exportTo+"]"))
		must(t, run(t, 0, strings.Fields("preview --address "+agent.HTTPAddress+" -f "+file)...).shows(want))
	}
}

func TestExplainFromAPod(t *testing.T) {
	n := routedWeb(t, "")
	n.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	pod := func(name, annotations, capturesDNS string) {
		n.apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}},
			spec: {containers: [{name: istio-proxy, image: proxy, env: [{name: ISTIO_META_DNS_CAPTURE, value: %q}]}]}}`, name, annotations, capturesDNS))
	}
	pod("whole", "", "true")
	pod("ranges", "traffic.sidecar.istio.io/includeOutboundIPRanges: 10.0.0.0/8", "true")
	pod("port", `traffic.sidecar.istio.io/excludeOutboundPorts: "8080"`, "true")
	pod("plain-dns", `traffic.sidecar.istio.io/excludeOutboundPorts: "8080"`, "false")
	n.says("explain web --from whole", 0, `!The pod`)
	n.says("explain web --from pod/ranges", 1, `The pod \S+/ranges can't reach web.service.consul:8080: .* the included IP ranges lack 241\.`)
	n.says("explain web.service.consul:8080 --from "+n.name+"/port", 1, `the port 8080 is in excludeOutboundPorts`)
	n.says("explain web --from plain-dns", 0, `^- The pod \S+/plain-dns doesn't capture DNS`)
	n.says("explain web --from nobody", 1, `--from: pods "nobody" not found`)
}
