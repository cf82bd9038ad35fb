//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// quickResync keeps events coming, so that a refusal shows soon.
const quickResync = "spec: {resyncPeriod: 5s}"

func TestSourceSendsToASecureBroker(t *testing.T) {
	needCurrent(t)
	b := startBridge(t, patches{"ConsulSource": quickResync})
	checkKept := b.guard(b.carry("before"))

	t.Log("A running bridge follows the Broker to TLS and OIDC")
	secureKnative(t)
	b.waitAddress(b.broker, func(a address) bool { return a.isSecure() && a.CACerts != "" })
	b.carry("web")

	t.Log("The Broker knows the source by its token")
	b.admit("broker", fromStranger, toBroker)
	held := b.waitRefused(b.source, kube.Condition{Type: "Delivering", Status: "False", Message: "403"})
	b.admit("broker", fromSource, toBroker)
	b.waitEndpoints(held)

	t.Log("A trust bundle in Knative's namespace is enough to trust the Broker")
	moveCAToTrustBundle(t)
	b.waitAddress(b.broker, func(a address) bool { return a.isSecure() && a.CACerts == "" })
	eventually(t, func(context.Context) error {
		pod := b.waitPods("adapter", 2)[0]
		if slices.ContainsFunc(pod.Spec.Containers[0].Env, func(v corev1.EnvVar) bool { return v.Name == program.EnvCACerts }) {
			return fmt.Errorf("%s is still given the CA", pod.Name)
		}
		return nil
	})
	b.carry("db")
	checkKept()
}

// waitRefused waits for the condition that tells of refused events, and returns a new instance that is being kept out.
func (b *bridge) waitRefused(ref kube.Ref, refusal kube.Condition) consul.Instance {
	b.t.Helper()
	// Until the policy has taken hold, an event may pass. The listings that follow are refused.
	_, err := cluster.WaitCondition(step(b.t), ref, refusal)
	must(b.t, err)
	held := b.instance("held", 1)
	b.register(held)
	_, err = cluster.WaitCondition(step(b.t), b.source, kube.Condition{Type: "Delivering", Status: "False", Message: held.Service})
	must(b.t, err)
	if b.sidecar.View().HasHost(hostOf(held)) {
		b.t.Errorf("%s reached the sidecar against the policy", held.Service)
	}
	return held
}

const containerSource = `
apiVersion: v1
kind: Secret
metadata: {name: signing}
stringData: {key: thirty-two-bytes-for-a-test-only}
---
apiVersion: sources.knative.dev/v1
kind: ContainerSource
metadata: {name: consul}
spec:
  sink: {ref: %s}
  template:
    spec:
      enableServiceLinks: false
      containers:
        - name: adapter
          image: %s
          env:
            - {name: NAMESPACE, value: %s}
            - {name: CONSUL_HTTP_ADDR, value: "https://consul.example:8501"}
            - {name: CONSUL_HTTP_TOKEN_FILE, value: /consul/token}
            - {name: CONSUL_CACERT, value: /consul/ca.crt}
            - {name: CONSUL_SOURCE_SPEC, value: '{services: {include: [%q]}}'}
            - {name: SIGNING_KEYS_DIR, value: /signing}
          volumeMounts: [{name: consul, mountPath: /consul}, {name: signing, mountPath: /signing}]
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes: [{name: consul, secret: {secretName: consul}}, {name: signing, secret: {secretName: signing}}]
`

// The Broker takes only this ContainerSource's token, and only a trust bundle has its CA. No variable tells the adapter of either.
func TestContainerSourceUsesWhatKnativeMounts(t *testing.T) {
	needCurrent(t)
	secureKnative(t)
	moveCAToTrustBundle(t)
	b := prepareBridge(t)
	b.apply(nil, "Broker")
	b.waitAddress(b.broker, func(a address) bool { return a.isSecure() && a.CACerts == "" })
	b.applyYAML(fmt.Sprintf(containerSource, toBroker, imagesOf(t, installed)["adapter"], b.namespace, b.service("*")))
	b.apply(patches{"IstioSink": "spec: {sources: [{name: consul, signingSecret: signing}]}"}, "IstioSink", "Trigger")
	b.admit("broker", "{ref: {apiVersion: sources.knative.dev/v1, kind: ContainerSource, name: consul}}", toBroker)
	b.waitReady(kube.Ref{Kind: "containersource", Namespace: b.namespace, Name: "consul"}, b.trigger)
	b.carry("web")
	b.waitReady(b.sink)
}
