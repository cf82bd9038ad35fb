package e2e

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// startWithFlags starts a source that sends straight to a sink with two pods, since the stand-in Broker has neither TLS
// nor tokens. Knative's namespace comes only once they run, and its EventPolicy kind not at all.
func startWithFlags(t *testing.T) *fixture {
	f := start(t, setup{
		stack:  ownStack(t, stack.Options{StandIn: true}),
		source: "spec: {resyncPeriod: 2s, sink: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}}}",
		sink:   "spec: {pods: {replicas: 2}}",
	})
	f.changeFlows("with no flags", time.Now())
	f.waitAddresses("http of http", "")
	f.must(f.stack.ApplyNamespace(f.ctx(), knative.Namespace))
	f.must(f.stack.ApplyYAML(f.ctx(), knative.Namespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: config-features}}"))
	return f
}

func TestSinkFollowsTransportEncryption(t *testing.T) {
	t.Parallel()
	f := startWithFlags(t)
	defer f.keepsEntriesAndPods()()

	t.Log("Permissive")
	f.setFlags("transport-encryption: permissive")
	secure := probe{caCerts: f.waitAddresses("http of https http", "")}
	f.waitAnswer(secure, http.StatusAccepted)
	f.waitAnswer(probe{}, http.StatusAccepted)

	t.Log("Strict")
	began := time.Now()
	f.setFlags("transport-encryption: strict")
	f.waitAddresses("https of https", "")
	f.waitAnswer(probe{}, http.StatusNotFound)
	f.waitAnswer(secure, http.StatusAccepted) // The leader would refuse it, had the standby passed it on in plain.
	f.changeFlows("strict, to a change", began)

	t.Log("A certificate that is due is renewed, and no handshake fails")
	due := f.shortenCertificate()
	for _, pod := range f.bothSinkPods() {
		f.eventually(func(ctx context.Context) error {
			response, err := f.send(ctx, pod, secure)
			f.must(err)
			f.must(response.Body.Close())
			if served := response.TLS.PeerCertificates[0]; response.StatusCode != http.StatusAccepted {
				t.Fatalf("%s answers %s", pod.Name, response.Status)
			} else if served.SerialNumber.Cmp(due.SerialNumber) == 0 {
				return errors.New("the old certificate is still served")
			}
			return nil
		})
	}

	t.Log("Senders that don't trust the CA are counted, and logged once")
	pod := f.readyPod(f.Sink())
	for range 20 {
		if response, err := f.send(f.ctx(), pod, probe{caCerts: string(certs.NewCA().Cert)}); err == nil {
			t.Fatal("another CA vouches for the sink", response.Body.Close())
		}
	}
	f.eventually(func(context.Context) error {
		if failed := f.scrape(pod).Sum("eventing_consul_connections_failed_handshakes_total"); failed < 20 {
			return fmt.Errorf("%v failed handshakes are counted, want 20", failed)
		}
		return nil
	})
	f.wantLoggedOnce("handshake")

	t.Log("A Secret that is deleted comes back, with a new CA that the source learns of")
	f.must(f.stack.Delete(f.ctx(), f.ref("secret", "istiosink-istio-ingress")))
	f.eventually(func(context.Context) error {
		if f.waitAddresses("https of https", "") == secure.caCerts {
			return errors.New("the old CA is still stated")
		}
		return nil
	})
	f.waitAnswer(probe{caCerts: f.waitAddresses("https of https", "")}, http.StatusAccepted)
	f.changeFlows("a new CA", time.Now())

	t.Log("A misspelt flag, and none")
	f.setFlags("transport-encryption: stirct")
	f.waitCondition(f.Sink(), kube.Condition{Type: "Receiving", Reason: "InvalidFeatureFlag", Message: "stirct"})
	f.delete(knativeFeatures)
	f.waitAddresses("http of http", "")
	f.waitAnswer(probe{}, http.StatusAccepted)
	f.changeFlows("off again", time.Now())
	f.waitConditionIs(f.Sink(), "Receiving", "True")
}

// shortenCertificate leaves the sink's certificate a day to live, under the same serial number.
func (f *fixture) shortenCertificate() *x509.Certificate {
	ref := f.ref("secret", "istiosink-istio-ingress")
	secret := readAs[corev1.Secret](f, ref)
	ca, caErr := tls.X509KeyPair(secret.Data["ca.crt"], secret.Data["ca.key"])
	server, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
	f.must(errors.Join(caErr, err))
	server.Leaf.NotAfter = time.Now().Add(24 * time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, server.Leaf, ca.Leaf, server.Leaf.PublicKey, ca.PrivateKey)
	f.must(err)
	f.patch(ref, fmt.Sprintf("stringData: {tls.crt: %q}", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	return server.Leaf
}

// unbind deletes a ClusterRoleBinding until restore is called.
func (f *fixture) unbind(name string) (restore func()) {
	ref := kube.Ref{Kind: "clusterrolebinding", Name: name}
	binding := readAs[rbacv1.ClusterRoleBinding](f, ref)
	f.delete(ref)
	return func() {
		binding.ObjectMeta = metav1.ObjectMeta{Name: name}
		_, err := f.stack.Client.RbacV1().ClusterRoleBindings().Create(f.ctx(), binding, metav1.CreateOptions{})
		f.must(err)
	}
}

func TestSinkEnforcesEventPolicies(t *testing.T) {
	t.Parallel()
	f := startWithFlags(t)
	defer f.keepsEntriesAndPods()()
	neighbour := probe{token: f.tokenOf(f.Namespace, "neighbour", f.sinkAudience())}
	stranger := probe{token: f.tokenOf("default", "stranger", f.sinkAudience())}
	waitPolicies := func(status, reason, message string) {
		t.Helper()
		f.waitCondition(f.Sink(), kube.Condition{Type: "EventPoliciesReady", Status: status, Reason: reason, Message: message})
	}
	waitPolicies("True", "OIDCDisabled", "")

	t.Log("Without the cluster's keys no token is believed")
	restore := f.unbind("system:service-account-issuer-discovery")
	f.setFlags("authentication-oidc: enabled")
	f.waitAddresses("http of http", f.sinkAudience())
	f.waitCondition(f.Sink(), kube.Condition{Type: "Receiving", Status: "False", Reason: "TokenKeysUnavailable", Message: "openid"})
	f.waitAnswer(neighbour, http.StatusServiceUnavailable)
	restore()

	t.Log("Tokens, and the default modes")
	waitPolicies("True", "DefaultAuthorizationMode", "allow-same-namespace")
	f.waitAnswer(neighbour, http.StatusAccepted)
	f.waitAnswer(stranger, http.StatusForbidden)
	signedPart := func(token string) string { return token[:strings.LastIndex(token, ".")] }
	for _, bad := range []string{
		"", "junk", f.tokenOf(f.Namespace, "neighbour"), f.tokenOf(f.Namespace, "neighbour", f.sinkAudience()+"2"),
		signedPart(neighbour.token) + strings.TrimPrefix(stranger.token, signedPart(stranger.token)),
	} {
		f.waitAnswer(probe{token: bad}, http.StatusUnauthorized)
	}
	f.changeFlows("with tokens", time.Now())
	f.setFlags("default-authorization-mode: deny-all")
	f.waitAnswer(neighbour, http.StatusForbidden)
	f.setFlags("default-authorization-mode: allow-all, transport-encryption: strict")
	caCerts := f.waitAddresses("https of https", f.sinkAudience())
	neighbour.caCerts, stranger.caCerts = caCerts, caCerts
	f.waitAnswer(stranger, http.StatusAccepted)

	t.Log("Policies that can't be read admit nobody")
	f.apply(strings.Replace(eventPolicyKind, "v1alpha1", "v9", 1))
	waitPolicies("False", "EventPoliciesGetFailed", "v9")
	f.waitAnswer(neighbour, http.StatusForbidden)
	f.delete(kube.Ref{Kind: "customresourcedefinition", Name: eventPolicies.GroupResource().String()})
	restore = f.unbind("eventing-consul-event-policy-reader")
	f.apply(eventPolicyKind)
	waitPolicies("False", "EventPoliciesGetFailed", "forbidden")
	restore()
	f.waitAnswer(stranger, http.StatusAccepted)

	t.Log("A policy that isn't ready admits nobody")
	f.applyPolicy("strangers", toTheSink+", filters: [{cesql: \"subject <> 'secret'\"}]")
	f.waitNotReady(f.Sink(), "EventPoliciesNotReady", "strangers")
	f.waitAnswer(stranger, http.StatusForbidden)

	t.Log("A ready one admits its subjects' events that pass its filters")
	began := time.Now()
	f.resolvePolicy("strangers", "system:serviceaccount:default:*")
	f.waitAnswer(stranger, http.StatusAccepted)
	f.logTime("a policy, to its enforcement", began)
	f.waitPoliciesInForce("strangers")
	f.waitAnswer(probe{caCerts: caCerts, token: stranger.token, subject: "secret"}, http.StatusForbidden)
	f.waitAnswer(neighbour, http.StatusForbidden)
	source := "system:serviceaccount:" + f.Namespace + ":consulsource-consul"
	f.waitCondition(f.Sink(), kube.Condition{Type: "Receiving", Status: "False", Reason: "SenderForbidden", Message: source})
	missed := instance("missed", 1)
	f.register(missed)

	t.Log("A second one selects the sink by a label, and what was refused arrives")
	f.applyPolicy("source", "to: [{selector: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, matchLabels: {team: mesh}}}]")
	f.resolvePolicy("source", source)
	f.patch(f.Sink(), "metadata: {labels: {team: mesh}}")
	f.waitPoliciesInForce("source", "strangers")
	f.waitEndpoints("missed", missed)
	f.waitConditionIs(f.Sink(), "Receiving", "True")

	t.Log("The pods may read their own Secret, and gain no other right")
	for _, right := range []string{"list secrets", "get secret/consulsource-consul-signing", "update secret/istiosink-istio-ingress", "list eventpolicies", "create tokenreviews"} {
		arguments := append(strings.Fields("auth can-i "+right), "-n", f.Namespace, "--as", "system:serviceaccount:"+f.Namespace+":istiosink-istio")
		if answer, err := f.stack.Kubectl(f.ctx(), arguments...); err == nil {
			t.Errorf("can the sink %s? %s", right, answer)
		}
	}
	for _, pod := range f.bothSinkPods() {
		if logs, err := pod.Logs(); err != nil || strings.Contains(logs, "eyJ") {
			t.Errorf("the log of %s has a token, or can't be read: %v", pod.Name, err)
		}
	}

	t.Log("Off again")
	f.setFlags("authentication-oidc: disabled, transport-encryption: disabled")
	f.waitAddresses("http of http", "")
	f.waitPoliciesInForce()
	f.waitAnswer(probe{}, http.StatusAccepted)
	f.changeFlows("off again", time.Now())
}
