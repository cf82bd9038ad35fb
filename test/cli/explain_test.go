package cli_test

import (
	"fmt"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func sinkYAML(name, spec string) string {
	return document("sinks.knative.dev/v1alpha1", "IstioSink", name, spec)
}

func sourceYAML(name string, agent *consul.Agent, spec string) string {
	return document("sources.knative.dev/v1alpha1", "ConsulSource", name, fmt.Sprintf("consul: {address: %q}, %s", agent.URL(), spec))
}

func straightTo(sink string) string {
	return fmt.Sprintf("sink: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: %s}}", sink)
}

func TestExplainFindsAnEntryOutOfDate(t *testing.T) {
	moving := instance("web", 1)
	agent, n := startConsul(t, consul.Options{}, moving, instance("web", 2)), newNamespace(t, "mesh")
	bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}]")}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	n.says("explain web", 0, `^Found nothing wrong`, `!^Notes`)

	moving.Port = 9090
	must(t, agent.Register(t.Context(), moving))
	n.says("explain web", 1, `192.0.2.1:9090 +passing +web-\w+ \(out of date\)$`, `^- ServiceEntry \S+ doesn't match .* in its ports\.$`,
		`^- WorkloadEntry web-\w+ differs from what Consul says`)
}

func TestExplainFindsAHostOutOfDate(t *testing.T) {
	agent, n := startConsul(t, consul.Options{}, instance("web", 1)), newNamespace(t, "mesh")
	source, staged := sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], exportTo: [staging]")
	n.applyReady(source, staged)
	n.applyPreview(source, staged)
	n.says("explain web", 0, `^- Not every namespace sees web.service.consul, since its exportTo is \["staging"\]`)

	n.applyPreview(source, sinkYAML("istio", `sources: [{name: consul}], exportTo: ["*"], port: 80`))
	n.says("explain web", 1, `^web.service.consul +80,8080 .* \(out of date\)$`, `^- ServiceEntry \S+ doesn't match .* in its exportTo\.$`, `!^Notes`)
}

// A host's spec depends on all its instances, so with some unseen it can't be judged.
func TestExplainWithASourceThatCannotBeRead(t *testing.T) {
	named := instance("web", 2)
	named.Address = "web.example"
	near, far := startConsul(t, consul.Options{}, instance("web", 1)), startConsul(t, consul.Options{}, named)
	n, other := newNamespace(t, "mesh"), newNamespace(t, "other")
	farSource := sourceYAML("far", far, fmt.Sprintf("sink: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio, namespace: %s}}", n.name))
	bridge := []string{
		sourceYAML("near", near, straightTo("istio")),
		sinkYAML("istio", fmt.Sprintf("sources: [{name: near}, {name: far, namespace: %s}], hosts: {mergeDatacenters: true}", other.name)),
	}
	n.applyReady(bridge...)
	other.applyReady(farSource)
	n.applyPreview(append(bridge, other.place(farSource))...)
	n.says("explain web", 0, `^ConsulSource +`+other.name+`/far +True`, `^web.service.consul .* DNS `, `!^Notes`)

	far.Stop()
	n.says("explain web", 1, `^Couldn't tell:\n- Consul can't be read from this machine for ConsulSource `+other.name+`/far,`, `!out of date`, `!stale`, `!Found nothing`)
}

func TestExplainInlineEndpoints(t *testing.T) {
	steady, moving, leaving := instance("web", 1), instance("web", 2), instance("web", 3)
	steady.Meta, moving.ID = map[string]string{"port-admin": "9901"}, "moving"
	agent, n := startConsul(t, consul.Options{}, steady, moving, leaving), newNamespace(t, "mesh")
	bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], endpoints: Inline")}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	n.says("explain web", 0, `^web.service.consul +8080,9901 .* 192.0.2.1:8080/9901, 192.0.2.2:8080/9901, 192.0.2.3:8080/9901 `, `192.0.2.1:8080 +passing +inline$`, `!^Notes`)

	moving.Port = 9090
	must(t, agent.Register(t.Context(), moving, instance("web", 4)))
	must(t, agent.Deregister(t.Context(), leaving))
	n.says("explain web", 1, `192.0.2.2:9090 +passing +inline \(out of date\)$`, `192.0.2.4:8080 +passing +inline \(missing\)$`, `192.0.2.3 +- +inline \(stale\)$`)
}

func TestExplainFollowsABrokerInAnotherNamespace(t *testing.T) {
	agent, n, shared := startConsul(t, consul.Options{}, instance("web", 1)), newNamespace(t, "mesh"), newNamespace(t, "shared")
	const eventing = "eventing.knative.dev/v1"
	bridge := []string{
		sourceYAML("consul", agent, fmt.Sprintf("sink: {ref: {apiVersion: %s, kind: Broker, name: default, namespace: %s}}", eventing, shared.name)),
		sinkYAML("istio", "sources: [{name: consul}]"),
	}
	broker := document(eventing, "Broker", "default", "")
	trigger := func(name, sinkNamespace string) string {
		return document(eventing, "Trigger", name, fmt.Sprintf(
			"broker: default, subscriber: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio, namespace: %s}}", sinkNamespace))
	}
	n.applyPreview(bridge...)
	n.applyReady(append(bridge, broker, trigger("wrong-broker", n.name))...)
	shared.applyReady(trigger("wrong-sink", shared.name))
	n.says("explain web", 1, `^- Broker `+shared.name+`/default doesn't exist`, `^- No Trigger of Broker `+shared.name+`/default has`)

	shared.applyReady(broker, trigger("right", n.name))
	n.says("explain web", 0, `^ConsulSource +consul +True`, `^Broker +`+shared.name+`/default +True`, `^Trigger +`+shared.name+`/right +True`, `!wrong-`)
}

func TestExplainWithSeveralSinks(t *testing.T) {
	agent, n := startConsul(t, consul.Options{}, instance("web", 1), instance("db", 2)), newNamespace(t, "mesh")
	for _, service := range []string{"web", "db"} {
		bridge := []string{
			sourceYAML(service, agent, fmt.Sprintf("services: {include: [%s]}, %s", service, straightTo(service))),
			sinkYAML(service, fmt.Sprintf("sources: [{name: %s}]", service)),
		}
		n.applyReady(bridge...)
		n.applyPreview(bridge...)
	}
	for _, asked := range []string{"web", "web.service.consul"} {
		n.says("explain "+asked, 0, `^Service "web", through IstioSink \S+/db$`, `^Service "web", through IstioSink \S+/web$`,
			`none \(NotSelected\)`, `^Notes:\n- IstioSink db routes to no instance of "web"`)
	}
	n.says("explain nothing", 1, `^Findings:\n- Consul lists no service "nothing" for IstioSink db.*\n- .* for IstioSink web`)

	must(t, agent.Register(t.Context(), instance("web", 3)))
	n.says("explain web", 1, `192.0.2.3:8080 +passing +\S+ \(missing\)$`)
}

func TestExplainAServiceThatMovedToPods(t *testing.T) {
	last := instance("shop", 1)
	agent, n := startConsul(t, consul.Options{}, last), newNamespace(t, "mesh")
	bridge := []string{
		sourceYAML("consul", agent, straightTo("istio")),
		sinkYAML("istio", "sources: [{name: consul}], services: [{name: shop, port: 80, podSelector: {app: shop}}]"),
	}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	must(t, agent.Deregister(t.Context(), last))
	n.says("explain shop", 1, `\(stale\)$`)

	_, err := n.cluster.Kubectl(t.Context(), "delete", "workloadentries", "--all", "-n", n.name)
	must(t, err)
	n.says("explain shop", 1, `^shop.service.consul +80,8080 `, `^Couldn't tell:\n- Consul lists no service "shop".* also selects pods`)
}

func TestExplainIsNotGreenAboutAFault(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("db", 1, "primary").WithStatus("critical"), instance("db", 2, "replica"), instance("pg-main", 3))
	n := newNamespace(t, "mesh")
	bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", `sources: [{name: consul}], hosts: {tags: ["*"]}`)}
	n.applyReady(bridge...)
	n.applyPreview(bridge...)
	n.says("explain db", 1, `^- primary.db.service.consul reaches no endpoint`, `!replica.db.service.consul reaches`)
	n.says("explain replica.db.service.consul:8080", 0)
	for _, udp := range []string{"udp://pg-main.service.consul:8080", "pg-main:8080/udp", "udp://pg-main"} {
		n.says("explain "+udp, 1, `^- The mesh carries no UDP`)
	}
	n.says("explain pg_main", 1, `the nearest is "pg-main"`)
	n.says("explain --all", 0)

	n.setStatus("istiosink/istio", `"problems": [{"service": "pg-main", "reason": "Overdue", "message": "its events don't arrive"}]`)
	n.says("explain pg-main", 1, `^- Overdue: its events don't arrive`)
	for _, reason := range []string{"Paused", "SourceSilent", "BadSignature", "RemovalsHeld"} {
		n.setStatus("istiosink/istio", `"conditions": [{"type": "Ready", "status": "True"},
			{"type": "Other", "status": "False", "severity": "Warning", "reason": "`+reason+`", "message": "so it is"}]`)
		n.says("explain replica.db.service.consul", 1, `^- IstioSink istio: `+reason+`: so it is`)
		n.says("explain --all", 1, `^- IstioSink istio: `+reason)
	}
	n.setStatus("consulsource/consul", `"conditions": [{"type": "Ready", "status": "False", "reason": "TokenRejected", "message": "no"}]`)
	n.says("explain --all", 1, `^- ConsulSource consul is not Ready: TokenRejected`, `!Found no difference`)
	n.says("explain --all -o json", 1, `"findings":\["ConsulSource consul is not Ready`)
}
