//go:build cluster

package cluster

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

var featureFlags = kube.Ref{Kind: "configmap", Namespace: knative.Namespace, Name: "config-features"}

// secureKnative turns on strict transport encryption and OIDC, until the test ends.
func secureKnative(t *testing.T) {
	t.Helper()
	t.Cleanup(func() { relaxKnative(t) })
	must(t, knative.Encrypt(step(t), cluster))
	must(t, cluster.Patch(step(t), featureFlags, "data: {authentication-oidc: enabled}"))
}

func relaxKnative(t *testing.T) {
	t.Helper()
	must(t, cluster.Patch(step(t), featureFlags, "data: {transport-encryption: disabled, authentication-oidc: disabled}"))
}

// moveCAToTrustBundle takes the CA out of every Broker's address, so that a sender has it only from a trust bundle.
func moveCAToTrustBundle(t *testing.T) {
	t.Helper()
	ingress := kube.Ref{Kind: "secret", Namespace: knative.Namespace, Name: "mt-broker-ingress-server-tls"}
	secret, err := cluster.Client.CoreV1().Secrets(ingress.Namespace).Get(step(t), ingress.Name, metav1.GetOptions{})
	must(t, err)
	bundle := kube.Ref{Kind: "configmap", Namespace: knative.Namespace, Name: "broker-ca"}
	must(t, applyYAML(step(t), bundle.Namespace, fmt.Sprintf(`
apiVersion: v1
kind: ConfigMap
metadata: {name: %s, labels: {networking.knative.dev/trust-bundle: "true"}}
data: {ca.crt: %q}
`, bundle.Name, secret.Data["ca.crt"])))
	t.Cleanup(func() { must(t, cluster.Delete(step(t), bundle)) })
	must(t, cluster.Patch(step(t), ingress, "data: {ca.crt: null}"))
}

// admit applies an EventPolicy by which one sender alone may send to an object.
func (b *bridge) admit(name, from, to string) {
	b.t.Helper()
	b.applyYAML(fmt.Sprintf(`
apiVersion: eventing.knative.dev/v1alpha1
kind: EventPolicy
metadata: {name: %s}
spec: {from: [%s], to: [{ref: %s}]}
`, name, from, to))
	b.waitReady(kube.Ref{Kind: "eventpolicy", Namespace: b.namespace, Name: name})
}

// What an EventPolicy can name.
const (
	toBroker     = "{apiVersion: eventing.knative.dev/v1, kind: Broker, name: default}"
	toSink       = "{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}"
	fromSource   = "{ref: {apiVersion: sources.knative.dev/v1alpha1, kind: ConsulSource, name: consul}}"
	fromTrigger  = "{ref: {apiVersion: eventing.knative.dev/v1, kind: Trigger, name: consul-to-istio}}"
	fromStranger = "{sub: 'system:serviceaccount:elsewhere:stranger'}"
)
