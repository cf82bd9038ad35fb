package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestExplainAll(t *testing.T) {
	moving, leaving, odd := instance("web", 1), instance("job", 2), instance("odd\u202e", 3)
	agent, n := startConsul(t, consul.Options{}, moving, leaving, instance("db", 4), instance("sick", 5).WithStatus("critical")), newNamespace(t, "mesh")
	bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], services: [{name: db, endpoints: Inline}]")}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	n.says("explain --all", 0, `^Compared 4 services`, `^Found no difference`, `!\[#`)
	n.says("explain --all -o json", 0, `^\{"compared":4,"differing":\[\],"unchecked":\[\],"notes":\[\]\}$`)
	n.says("explain --all web", 1, `takes no name`)
	n.says("explain web -o json", 1, `needs --all`)

	moving.Port = 9090
	must(t, agent.Register(t.Context(), moving, instance("new", 6), instance("db", 7)))
	must(t, agent.Deregister(t.Context(), leaving))
	n.says("explain --all", 1, `^db +istio +.* should be an inline endpoint`, `^job +istio +.* is stale`, `^new +istio +The host new.service.consul has no ServiceEntry\. \(and 1 more\)$`,
		`^web +istio +.* doesn't match`, `!^sick`, `differs from Consul in 4 of 5 services`)

	must(t, agent.Register(t.Context(), odd))
	terminal, shown := openTerminal(t)
	var out bytes.Buffer
	exitCode := plugin.Run(t.Context(), n.args("explain --all -o json"), genericiooptions.IOStreams{Out: &out, ErrOut: terminal})
	var audit struct{ Differing, Unchecked []struct{ Service string } }
	must(t, json.Unmarshal(out.Bytes(), &audit))
	if got := fmt.Sprint(append(audit.Differing, audit.Unchecked...)); exitCode != 1 || got != "[{db} {job} {new} {web} {"+odd.Service+"}]" || strings.Contains(out.String(), "\u202e") {
		t.Errorf("exit code %d, and the output %q", exitCode, &out)
	}
	if bar := shown(); !strings.Contains(bar, "[########################] 6/6") || !strings.Contains(bar, "\r\x1b[KError: ") {
		t.Errorf("the terminal shows %q, want a bar that is full and then erased", bar)
	}

	agent.Stop()
	n.says("explain --all", 1, `^\* +istio +this machine can't read Consul for ConsulSource \S+`, `!Found no difference`)
}

// openTerminal gives a pseudo-terminal, and a function that closes it and gives all that it has shown.
func openTerminal(t *testing.T) (*os.File, func() string) {
	t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	must(t, err)
	t.Cleanup(func() { master.Close() })
	must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	shown := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(master) // It ends with an error, when the terminal is closed.
		shown <- text
	}()
	return terminal, func() string {
		must(t, terminal.Close())
		return string(<-shown)
	}
}

func TestExplainWhereTriggersDivideTheServices(t *testing.T) {
	agent, n := startConsul(t, consul.Options{}, instance("web", 1), instance("db", 2)), newNamespace(t, "mesh")
	const eventing = "eventing.knative.dev/v1"
	toBroker := fmt.Sprintf("sink: {ref: {apiVersion: %s, kind: Broker, name: default}}", eventing)
	n.applyReady(sourceYAML("consul", agent, toBroker), document(eventing, "Broker", "default", ""))
	for _, service := range []string{"web", "db"} {
		sink := sinkYAML(service, "sources: [{name: consul}]")
		n.applyReady(sink, document(eventing, "Trigger", service, fmt.Sprintf(
			"broker: default, filters: [{any: [{prefix: {subject: %s}}, {suffix: {type: .listed}}]}], subscriber: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: %[1]s}}", service)))
		n.applyPreview(sourceYAML("consul", agent, "services: {include: ["+service+"]}"), sink)
	}
	n.says("explain web", 0, `^- IstioSink db doesn't get this service from consul, because it goes to another sink: Trigger web passes it`, `!doesn't deliver all the events`, `!missing`)
	n.says("explain --all", 0, `^Compared 2 services`)

	must(t, agent.Register(t.Context(), instance("orphan", 3), instance("web", 4)))
	n.says("explain orphan", 1, `^- Trigger db doesn't deliver all the events`, `^- Trigger web doesn't deliver all the events`)
	n.says("explain --all", 1, `^orphan +db `, `^web +web `, `!^web +db `)

	_, err := n.cluster.Kubectl(t.Context(), "delete", "istiosink", "db", "-n", n.name)
	must(t, err)
	n.says("explain db", 1, `^- Trigger web doesn't deliver all the events`)
	n.says("explain --all", 1, `^db +web `)
}

func TestExplainAllComparesEachHostsOwnEndpoints(t *testing.T) {
	agent, n := startConsul(t, consul.Options{}, instance("web", 1), instance("web", 2)), newNamespace(t, "mesh")
	bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], endpoints: Inline, hosts: {aliases: ['{name}']}")}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	n.says("explain --all", 0)
	_, err := n.cluster.Kubectl(t.Context(), "patch", "serviceentry", n.get("serviceentry", "{.items[0].metadata.name}"), "-n", n.name,
		"--type", "json", "-p", `[{"op": "remove", "path": "/spec/endpoints/0"}]`)
	must(t, err)
	n.says("explain --all", 1, `^web +istio .* in its endpoints`)
}

func TestExplainForAUserWhoMayReadOnlyTheBridgesNamespace(t *testing.T) {
	agent, n, shared := startConsul(t, consul.Options{}, instance("web", 1)), newNamespace(t, "mesh"), newNamespace(t, "shared")
	bridge := []string{
		sourceYAML("consul", agent, "sink: {ref: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: default, namespace: "+shared.name+"}}"),
		sinkYAML("istio", "sources: [{name: consul}]"),
	}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	n.apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: User, name: reader}]}`)
	n.says("explain web --as reader", 0, `192.0.2.1:8080 +passing +web-\w+$`, `^Broker +\S+ +Unknown`, `^- Couldn't check whether discoverySelectors .*: .*forbidden`)
	n.says("status --as reader", 1, `^- Broker \S+ can't be read: .*forbidden.*\n  Next: `)
	n.says("explain --all --as reader", 0, `^- The Triggers for \S+ can't be read`)
	must(t, agent.Register(t.Context(), instance("web", 2)))
	n.says("explain web --as reader", 1, `\(missing\)$`)
}

func TestListShowsThatAStatusIsOfAnEarlierSpec(t *testing.T) {
	n := newNamespace(t, "mesh")
	source := func(address string) string {
		return document("sources.knative.dev/v1alpha1", "ConsulSource", "consul", "consul: {address: "+address+"}, "+straightTo("istio"))
	}
	n.applyReady(source("old.example"))
	n.says("list", 0, `^consul +old.example .* True$`)
	n.apply(source("new.example"))
	n.says("list", 0, `^consul +new.example .* Unknown +NotYetObserved$`)
}

func TestPreviewTakesClaims(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("web", 1), instance("db", 2))
	claim := func(service string) string {
		return fmt.Sprintf("apiVersion: sinks.knative.dev/v1alpha1\nkind: ServiceClaim\nmetadata: {name: %[1]s, namespace: blue}\nspec: {sink: {name: istio, namespace: default}, service: %[1]s, port: 81}", service)
	}
	file := saved(t, strings.Join([]string{sinkYAML("istio", "sources: [{name: consul}], delegations: [{namespace: blue, services: [web]}]"), claim("web"), claim("db")}, "\n---\n"))
	must(t, run(t, 0, "preview", "--address", agent.URL(), "-f", file).shows(`^web.service.consul +81,8080 `, `^db.service.consul +8080 `, `leaving out ServiceClaim blue/db: .* doesn't delegate`,
		`^none +its ServiceClaim is refused: .* db$`))
}
