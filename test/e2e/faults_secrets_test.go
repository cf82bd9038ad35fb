package e2e

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

const generatedKeys = "consulsource-consul-signing"

func (f *fixture) generatedKey() []byte {
	return readAs[corev1.Secret](f, f.ref("secret", generatedKeys)).Data["key"]
}

func TestFaultSecretsRotate(t *testing.T) {
	t.Parallel()
	f := start(t, setup{consul: consul.Options{ACL: true, TLS: true}, source: quickResync})
	f.keepRouted(instance("steady", 1))
	adapter, sink := f.readyPod(f.Source()), f.readyPod(f.Sink())

	token, err := f.Consul.NewToken(f.ctx(), consul.ReadCatalog)
	f.must(err)
	f.setSecretEntries("consul-token", map[string]string{"token": token.Secret})
	f.must(f.token.Delete(f.ctx()))
	f.changeFlows("token rotated, to a change routed", time.Now())

	f.Consul.CA = certs.NewCA()
	f.setSecretEntries("consul-ca", map[string]string{"ca.crt": string(f.Consul.CA.Cert)})
	f.must(f.Consul.Restart(f.ctx()))
	f.changeFlows("CA rotated, to a change routed", time.Now())

	oldKey, newKey := f.generatedKey(), []byte("the key that comes next")
	signedBy := func(key []byte, want bool) recorder.Match {
		return func(e recorder.Event) bool { return events.Keys{key}.Verify(&e.Event) == want }
	}
	f.patch(f.ref("secret", generatedKeys), fmt.Sprintf("stringData: {next: %q}", newKey))
	f.waitEvent(signedBy(oldKey, true), signedBy(newKey, true))
	f.waitListings(2) // The sink's copy may lag behind the adapter's.
	f.patch(f.ref("secret", generatedKeys), "data: {key: null}")
	f.waitEvent(signedBy(oldKey, false), signedBy(newKey, true))
	f.changeFlows("signing key rotated, to a change routed", time.Now())

	f.waitReady(f.Source(), f.Sink())
	metrics := f.scrape(sink)
	if refused := metrics.Sum("eventing_consul_sink_events_total", "outcome=bad_signature"); refused > 0 {
		t.Errorf("the sink refused %v events", refused)
	}
	if f.readyPod(f.Source()).Process != adapter.Process || f.readyPod(f.Sink()).Process != sink.Process {
		t.Error("a pod restarted")
	}
}

func TestFaultSourceInAnotherNamespace(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	far := f.Namespace + "-far"
	f.must(f.stack.ApplyNamespace(f.ctx(), far))
	defer func() { f.must(f.stack.Delete(f.ctx(), kube.Ref{Kind: "namespace", Name: far})) }()
	const key = "a key that both sides have"
	f.must(f.stack.ApplySecret(f.ctx(), far, "keys", map[string][]byte{"key": []byte(key)}))
	broker, err := f.stack.URL(f.ctx(), stack.Broker(f.Namespace))
	f.must(err)
	f.must(f.stack.ApplySource(f.ctx(), far, "consul", f.Consul, "", quickResync,
		fmt.Sprintf("spec: {signingSecret: keys, sink: {ref: null, uri: %q}}", broker)))
	one := instance("web", 1)
	f.register(one)

	// The source of the same name in the sink's own namespace isn't listed, and so isn't obeyed.
	f.SinkPatches = append(f.SinkPatches, fmt.Sprintf("spec: {sources: [{name: consul, namespace: %s}]}", far))
	f.applyBridge()
	f.waitReason(f.Sink(), "SigningKeyMissing")

	f.setSecretEntries("far-keys", map[string]string{"key": "some other key altogether"})
	f.patch(f.Sink(), fmt.Sprintf("spec: {sources: [{name: consul, namespace: %s, signingSecret: far-keys}]}", far))
	f.waitReason(f.Sink(), "BadSignature")
	f.wantNoIstioWrites(time.Time{})

	f.setSecretEntries("far-keys", map[string]string{"key": key + "\n"})
	f.waitEndpoints("web", one)
	f.waitConditionIs(f.Sink(), "SourcesHeard", "True")
}
