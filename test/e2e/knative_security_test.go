//go:build knative

package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func TestKnativeDeliversWithTLSAndOIDC(t *testing.T) {
	f := start(t, setup{stack: ownStack(t, stack.Options{TransportEncryption: true}), source: "spec: {resyncPeriod: 5s}", sink: "spec: {pods: {replicas: 2}}"})
	caCerts := f.waitAddresses("https of https", "")
	f.waitAnswer(probe{}, http.StatusNotFound)
	f.changeFlows("over TLS", time.Now())
	defer f.keepsEntriesAndPods()()

	t.Log("With no policy, the Trigger is admitted as one of the sink's namespace")
	issuer, err := knative.ExposeIssuer(f.ctx(), f.stack.Cluster, f.stack.Proxy)
	f.must(err)
	began := time.Now()
	f.setFlags(fmt.Sprintf("authentication-oidc: enabled, oidc-discovery-base-url: %q", issuer))
	f.waitAddresses("https of https", f.sinkAudience())
	f.waitAnswer(probe{caCerts: caCerts}, http.StatusUnauthorized)
	f.changeFlows("OIDC turned on, to a change", began)

	from := func(apiVersion, kind, name string) string {
		return fmt.Sprintf("%s, from: [{ref: {apiVersion: %s, kind: %s, name: %s, namespace: %s}}]", toTheSink, apiVersion, kind, name, f.Namespace)
	}
	t.Log("Through a Broker the sender is the Trigger, and not the source")
	f.applyPolicy("senders", from("sources.knative.dev/v1alpha1", "ConsulSource", "consul"))
	f.waitPoliciesInForce("senders")
	f.waitAnswer(probe{caCerts: caCerts, token: f.tokenOf(f.Namespace, "consulsource-consul", f.sinkAudience())}, http.StatusAccepted)
	f.waitCondition(f.Sink(), kube.Condition{Type: "Receiving", Status: "False", Reason: "SenderForbidden", Message: "consul-to-istio"})
	missed := instance("missed", 1)
	f.register(missed)

	t.Log("A Trigger that doesn't exist")
	f.applyPolicy("senders", from("eventing.knative.dev/v1", "Trigger", "misspelt"))
	f.waitNotReady(f.Sink(), "EventPoliciesNotReady", "SubjectsNotResolved")

	t.Log("The manual's policy")
	f.applyPolicy("senders", from("eventing.knative.dev/v1", "Trigger", "consul-to-istio")+", filters: [{prefix: {type: dev.knative.consul.}}]")
	f.waitEndpoints("missed", missed)
	f.waitConditionIs(f.Sink(), "Receiving", "True")
	f.waitReady(f.Sink())
}

func TestKnativeSecureGuide(t *testing.T) {
	f := prepare(t, setup{stack: ownStack(t, stack.Options{TransportEncryption: true}), consul: consul.Options{TLS: true}, consulNames: true})
	f.hostDomain = "consul"
	issuer, err := knative.ExposeIssuer(f.ctx(), f.stack.Cluster, f.stack.Proxy)
	f.must(err)
	f.setFlags(fmt.Sprintf("oidc-discovery-base-url: %q", issuer))

	g := f.rollOut().Open("secure")
	g.Follow("2.", "3.")
	f.changeFlows("with TLS, OIDC and a policy", time.Now())
	f.keepRouted(instance("steady", 1))
	began := time.Now()
	g.Follow("Go back")
	f.waitAddresses("http of http", "")
	f.changeFlows("the way back, to a change", began)
	f.waitConditionIs(f.Source(), "Delivering", "True")
}
