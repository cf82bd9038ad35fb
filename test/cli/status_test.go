package cli_test

import (
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestStatus(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("web", 1), instance("db", 2))
	n := newNamespace(t, "mesh")
	n.says("status", 1, `found no IstioSink, ConsulSource or ServiceClaim`)
	const eventing = "eventing.knative.dev/v1"
	bridge := []string{
		sourceYAML("consul", agent, "sink: {ref: {apiVersion: "+eventing+", kind: Broker, name: default}}"),
		sinkYAML("istio", "sources: [{name: consul}]"),
	}
	n.applyReady(append(bridge, document(eventing, "Broker", "default", ""))...)
	n.applyPreview(bridge...)
	n.says("status", 1, `\A\nFaults:\n- No Trigger of Broker default .*\n  Next: \w`)

	n.applyReady(document(eventing, "Trigger", "all", "broker: default, subscriber: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}}"))
	n.says("status", 0, `\AFound no fault`, `^Trigger +all +True$`, `^VMs +2 +db, web$`, `!Warnings`)
	n.says("status -o json", 0, `^\{"faults":\[\],"warnings":\[\],"parts":\[\{"kind":"ConsulSource"`, `"VMs":\["db","web"\]`)

	t.Log("A harmless problem is a warning, and its text stays text.")
	n.setStatus("istiosink/istio", `"problemCount": 1, "problems": [{"service": "web", "reason": "LabelDropped", "message": "odd\u001b[2J"}]`)
	n.says("status", 0, `^Warnings:\n- IstioSink istio has the problem LabelDropped for web`)

	t.Log("A fault counts though its object is Ready, and a cause comes before its effects.")
	n.setStatus("istiosink/istio", `"problemCount": 2, "problems": [{"service": "db", "reason": "WriteRefused", "message": "no"}, {"service": "web", "reason": "WriteRefused", "message": "no"}]`)
	n.says("status", 1, `^- IstioSink istio has the problem WriteRefused for db, web: no\n  Next: Correct the policy`)
	n.setStatus("consulsource/consul", `"conditions": [{"type": "Ready", "status": "False", "reason": "TokenRejected", "message": "no"}]`)
	n.says("status", 1, `^Faults:\n- ConsulSource consul: TokenRejected: no\n  Next: Put a valid token .*\n- IstioSink`, `^ConsulSource +consul +False +TokenRejected$`)

	n.kubectl("delete", "workloadentries", "-l", "consul.knative.dev/service=db")
	n.says("status", 1, `^- No endpoint is left for db\.\n  Next: .* explain db$`, `^nowhere +1 +db$`)
}
