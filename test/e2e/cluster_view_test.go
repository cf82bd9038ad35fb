package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const billingService = `
apiVersion: v1
kind: Service
metadata: {name: %s}
spec: {selector: {app: billing}, ports: [{name: http, port: 8080}]}
`

const billingSubset = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: invoices}
spec: {host: %s, subsets: [{name: billing, labels: {app: billing}}]}
`

func TestHostsYieldToWhatTheClusterHas(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: `spec: {services: [{name: "short-*", hosts: {aliases: ["{name}"]}}]}`})
	for name, test := range map[string]func(*fixture){
		"a Service's name": serviceKeepsItsName, "a Service's selector": joinsNoService, "a ClusterIP": skipsAClusterIP,
		"another namespace's entry": reportsAnEntryElsewhere, "the source's exclusion": leavesAtOnceWhenExcluded,
	} {
		t.Run(name, func(t *testing.T) { test(f.within(t)) })
	}
}

func serviceKeepsItsName(f *fixture) {
	i := instance("short-name", 1)
	f.register(i)
	f.waitHost("short-name", i.Endpoint())
	f.apply(fmt.Sprintf(billingService, "short-name"))
	f.waitNoHost("short-name")
	f.waitSinkProblem("short-name", "HostClaimed")
	f.waitEndpoints("short-name", i)
	f.delete(f.ref("service", "short-name"))
	f.waitHost("short-name", i.Endpoint())
}

func joinsNoService(f *fixture) {
	i := instance("invoices", 1)
	i.Meta = map[string]string{"app": "billing"}
	f.keepRouted(i)
	f.apply(fmt.Sprintf(billingService, "billing") + "---" + fmt.Sprintf(billingSubset, f.host("invoices")))
	f.eventually(func(context.Context) error {
		if entry := f.serviceEntryOf(f.host("invoices")); len(entry.Spec.Endpoints) != 1 {
			return fmt.Errorf("the host is %v, want it inline", &entry.Spec)
		}
		return nil
	})
	f.waitHost("billing." + f.Namespace + ".svc.cluster.local")
	f.waitCluster(f.host("invoices"), i.Port, "billing", i.Endpoint())
}

func skipsAClusterIP(f *fixture) {
	f.apply(fmt.Sprintf(billingService, "fronted"))
	vm := instance("fronted", 1)
	front := consul.Instance{Service: "fronted", Address: readAs[corev1.Service](f, f.ref("service", "fronted")).Spec.ClusterIP, Port: 8080}
	f.register(vm, front)
	f.waitSinkProblem("fronted", "InvalidAddress")
	f.waitEndpoints("fronted", vm)
	f.deregister(vm)
	f.waitNoHost(f.host("fronted"))
}

func reportsAnEntryElsewhere(f *fixture) {
	other := f.Namespace + "-old"
	f.must(f.stack.ApplyNamespace(f.ctx(), other))
	f.must(f.stack.ApplyYAML(f.ctx(), other, fmt.Sprintf(foreignServiceEntry, f.host("contested"))))
	f.register(instance("contested", 1))
	if p := f.waitSinkProblem("contested", "HostClaimed"); !strings.Contains(p.Message, other+"/theirs") {
		f.t.Errorf("the problem doesn't name the other ServiceEntry: %s", p.Message)
	}
	f.must(f.stack.Delete(f.ctx(), kube.Ref{Kind: "namespace", Name: other}))
}

// The grace period is longer than any wait here.
func leavesAtOnceWhenExcluded(f *fixture) {
	f.register(instance("unwanted", 1))
	f.waitEndpoints("unwanted", instance("unwanted", 1))
	f.patch(f.Source(), "spec: {services: {exclude: [unwanted]}}")
	f.waitNoHost(f.host("unwanted"))
}
