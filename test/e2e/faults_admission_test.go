package e2e

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const admissionRule = `{apiGroups: [networking.istio.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [serviceentries, workloadentries]}`

func instancesOf(service string, count int) (all []consul.Instance) {
	for n := range count {
		all = append(all, instance(service, n+1))
	}
	return all
}

// admit applies admission objects, and waits until they refuse a dry run. lift removes the one of that kind.
func (f *fixture) admit(kind, manifest, refusal string) (lift func()) {
	f.t.Helper()
	f.apply(manifest)
	lift = func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_, err := f.stack.Kubectl(ctx, "delete", kind, f.Namespace, "--ignore-not-found")
		f.must(err)
	}
	f.t.Cleanup(lift)
	trial, err := kube.Parse(`{apiVersion: networking.istio.io/v1, kind: WorkloadEntry, metadata: {name: trial}, spec: {address: 192.0.2.99}}`)
	f.must(err)
	f.eventually(func(ctx context.Context) error {
		if err := f.stack.DryRun(ctx, f.Namespace, trial[0]); err == nil || !strings.Contains(err.Error(), refusal) {
			return fmt.Errorf("a dry run got %q, want %q", fmt.Sprint(err), refusal)
		}
		return nil
	})
	return lift
}

// hangWritesOf installs a webhook that never answers about one service's objects.
func (f *fixture) hangWritesOf(service string) (lift func()) {
	f.t.Helper()
	const refusal = "the webhook is in force"
	webhook := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if bytes.Contains(review.Request.Object.Raw, []byte(`"`+service+`"`)) {
			<-r.Context().Done()
			return
		}
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: review.Request.Name != "trial", Result: &metav1.Status{Message: refusal},
		}
		if err := json.NewEncoder(w).Encode(review); err != nil {
			f.t.Log(err)
		}
	}))
	ca := certs.NewCA()
	webhook.TLS = &tls.Config{Certificates: []tls.Certificate{ca.Issue("127.0.0.1").TLS()}}
	webhook.StartTLS()
	f.t.Cleanup(func() { webhook.CloseClientConnections(); webhook.Close() })
	remove := f.admit("validatingwebhookconfiguration", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: hang.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    clientConfig: {url: %[2]q, caBundle: %[3]s}
    rules: [%[4]s]`, f.Namespace, webhook.URL, base64.StdEncoding.EncodeToString(ca.Cert), admissionRule), refusal)
	return func() { remove(); webhook.CloseClientConnections() }
}

func (f *fixture) denyWrites(message string) (lift func()) {
	f.t.Helper()
	return f.denyWritesWhere("true", message)
}

// denyWritesWhere takes a CEL expression, which must hold for an entry named trial.
func (f *fixture) denyWritesWhere(expression, message string) (lift func()) {
	f.t.Helper()
	return f.admit("validatingadmissionpolicy,validatingadmissionpolicybinding", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [%[2]s]
  validations: [{expression: "!(%[4]s)", message: %[3]q}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`, f.Namespace, admissionRule, message, expression), message)
}

// wantLoggedOnce waits for a line of the sink's log that has all the words, and fails if there are more.
func (f *fixture) wantLoggedOnce(words ...string) {
	f.t.Helper()
	pod := f.readyPod(f.Sink())
	f.eventually(func(context.Context) error {
		logs, err := pod.Logs()
		f.must(err)
		count := 0
	lines:
		for line := range strings.Lines(logs) {
			for _, word := range words {
				if !strings.Contains(line, word) {
					continue lines
				}
			}
			count++
		}
		if count == 0 {
			return fmt.Errorf("no line of the log has %q", words)
		} else if count > 1 {
			f.t.Errorf("%d lines of the log have %q, want one", count, words)
		}
		return nil
	})
}

func TestFaultWebhookHangsForOneService(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.changeFlows("a change before the webhook", time.Now())
	lift := f.hangWritesOf("stuck")
	stuck, began := instancesOf("stuck", 10), time.Now()
	f.register(stuck...)
	f.changeFlows("a change as the writes begin to hang", time.Now())
	f.waitSinkProblem("stuck", "WriteFailed")
	f.waitRow(f.Sink(), "1", "WriteFailed")
	f.logTime("hanging writes, to the problem", began)
	for range 3 {
		f.changeFlows("a change after they have timed out", time.Now())
	}
	f.waitReady(f.Sink())
	f.wantLoggedOnce("has a problem", "stuck", "WriteFailed")
	lift()
	f.waitEndpoints("stuck", stuck...)
}

func TestFaultPolicyDeniesEveryWrite(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"WorkloadEntries", "Inline"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{sink: "spec: {endpoints: " + form + "}"})
			all := instancesOf("web", 6)
			f.register(all...)
			f.waitEndpoints("web", all...)
			const cause = "changes are frozen"
			lift, began := f.denyWrites(cause), time.Now()
			f.deregister(all[1:]...)
			f.waitCondition(f.Sink(), kube.Condition{Type: "Writing", Status: "False", Reason: "WritesRefused", Message: cause})
			f.logTime("denied writes, to the condition", began)
			f.wantLoggedOnce("A write failed")
			f.wantLoggedOnce("WritesRefused", cause)
			writing := func() float64 { return f.scrape(f.readyPod(f.Sink())).Sum("eventing_consul_sink_writing") }
			during := writing()
			lift()
			f.waitEndpoints("web", all[0])
			f.waitReady(f.Sink())
			if after := writing(); during != 0 || after != 1 {
				t.Errorf("the metric was %v and is %v, want 0 and 1", during, after)
			}
		})
	}
}
