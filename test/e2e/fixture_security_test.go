package e2e

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

// eventPolicyKind stands in for Knative's CRD. No controller runs it, so a test resolves its policies.
const eventPolicyKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: eventpolicies.eventing.knative.dev}
spec:
  group: eventing.knative.dev
  scope: Namespaced
  names: {kind: EventPolicy, plural: eventpolicies}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

const toTheSink = "to: [{ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}}]"

var (
	eventPolicies   = schema.GroupVersionResource{Group: "eventing.knative.dev", Version: "v1alpha1", Resource: "eventpolicies"}
	knativeFeatures = kube.Ref{Kind: "configmap", Namespace: knative.Namespace, Name: "config-features"}
)

// setFlags changes the whole cluster, so it takes a stack of the test's own.
func (f *fixture) setFlags(flags string) {
	f.t.Helper()
	f.patch(knativeFeatures, "data: {"+flags+"}")
}

func (f *fixture) applyPolicy(name, spec string) {
	f.t.Helper()
	f.apply(fmt.Sprintf("{apiVersion: eventing.knative.dev/v1alpha1, kind: EventPolicy, metadata: {name: %s}, spec: {%s}}", name, spec))
}

// resolvePolicy writes the status that Knative would.
func (f *fixture) resolvePolicy(name, subject string) {
	f.t.Helper()
	policy, err := f.stack.Get(f.ctx(), f.ref("eventpolicy", name))
	f.must(err)
	status := fmt.Appendf(nil, `{"status": {"observedGeneration": %d, "from": [%q], "conditions": [{"type": "Ready", "status": "True"}]}}`, policy.GetGeneration(), subject)
	_, err = f.stack.Dynamic.Resource(eventPolicies).Namespace(f.Namespace).Patch(f.ctx(), name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
	f.must(err)
}

func (f *fixture) sinkAudience() string {
	return "sinks.knative.dev/istiosink/" + f.Namespace + "/istio"
}

func (f *fixture) sinkHost() string { return "istiosink-istio." + f.Namespace + ".svc.cluster.local" }

// tokenOf makes a ServiceAccount, and has the API server issue a token for it.
func (f *fixture) tokenOf(namespace, account string, audiences ...string) string {
	f.t.Helper()
	f.must(f.stack.ApplyYAML(f.ctx(), namespace, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: "+account+"}}"))
	issued, err := f.stack.Client.CoreV1().ServiceAccounts(namespace).CreateToken(f.ctx(), account,
		&authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: audiences}}, metav1.CreateOptions{})
	f.must(err)
	return issued.Status.Token
}

// waitAddresses waits for the schemes of the sink's address and of its list, such as "http of https http", and for their
// audience. It gives the CAs that they state.
func (f *fixture) waitAddresses(schemes, audience string) (caCerts string) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		status := readAs[sinks.IstioSink](f, f.Sink()).Status
		if status.Address == nil {
			return errors.New("the sink has no address")
		}
		var got []string
		for _, a := range append([]duckv1.Addressable{*status.Address}, status.Addresses...) {
			if a.URL.Host != f.sinkHost() || ptr.Deref(a.Audience, "") != audience || (a.CACerts != nil) != (a.URL.Scheme == "https") {
				return fmt.Errorf("%s has the audience %q, want %q, and CAs just for HTTPS", a.URL, ptr.Deref(a.Audience, ""), audience)
			}
			got, caCerts = append(got, a.URL.Scheme), ptr.Deref(a.CACerts, caCerts)
		}
		if got := strings.Join(slices.Insert(got, 1, "of"), " "); got != schemes {
			return fmt.Errorf("the addresses are %s, want %s", got, schemes)
		}
		return nil
	})
	return caCerts
}

func (f *fixture) waitPoliciesInForce(want ...string) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		var got []string
		for _, policy := range readAs[sinks.IstioSink](f, f.Sink()).Status.Policies {
			got = append(got, policy.Name)
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("the policies in force are %v, want %v", got, want)
		}
		return nil
	})
}

// bothSinkPods waits for a leader and a standby.
func (f *fixture) bothSinkPods() (all []pods.Pod) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) (err error) {
		if all, err = f.stack.Pods.OwnedBy(ctx, f.Sink()); err == nil && (len(all) != 2 || !all[0].Ready() || !all[1].Ready()) {
			err = errors.New("the sink doesn't have two Ready pods")
		}
		return err
	})
	return all
}

// probe is an event of a type that a sink acknowledges and drops, if it admits the sender.
type probe struct {
	// caCerts makes it HTTPS.
	caCerts, token, subject string
}

// send opens a new connection to one pod.
func (f *fixture) send(ctx context.Context, pod pods.Pod, p probe) (*http.Response, error) {
	url, transport := "http://"+net.JoinHostPort(pod.Status.PodIP, "8080"), &http.Transport{DisableKeepAlives: true}
	if p.caCerts != "" {
		url, transport.TLSClientConfig = "https://"+net.JoinHostPort(pod.Status.PodIP, "8443"), &tls.Config{RootCAs: x509.NewCertPool(), ServerName: f.sinkHost()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(p.caCerts))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Ce-Specversion": {"1.0"}, "Ce-Id": {"1"}, "Ce-Source": {"/test"}, "Ce-Type": {"probe"}, "Ce-Subject": {cmp.Or(p.subject, "any")}}
	if p.token != "" {
		request.Header.Set("Authorization", "Bearer "+p.token)
	}
	return transport.RoundTrip(request)
}

// waitAnswer waits until both the leader and the standby give a probe this answer.
func (f *fixture) waitAnswer(p probe, want int) {
	f.t.Helper()
	for _, pod := range f.bothSinkPods() {
		f.eventually(func(ctx context.Context) error {
			response, err := f.send(ctx, pod, p)
			if err != nil {
				return err
			}
			if response.StatusCode != want {
				err = fmt.Errorf("%s answers %s, want %d", pod.Name, response.Status, want)
			}
			return errors.Join(err, response.Body.Close())
		})
	}
}

// keepsEntriesAndPods gives a check that no entry and no pod of the sink has been replaced since.
func (f *fixture) keepsEntriesAndPods() (check func()) {
	uids := func() (all []types.UID) {
		for _, kind := range []string{"serviceentry", "workloadentry"} {
			objects, err := f.stack.List(f.ctx(), kind, f.Namespace)
			f.must(err)
			for _, object := range objects {
				all = append(all, object.GetUID())
			}
		}
		for _, pod := range f.bothSinkPods() {
			all = append(all, pod.UID)
		}
		return all
	}
	before := uids()
	return func() {
		f.t.Helper()
		after := uids()
		if gone := slices.DeleteFunc(slices.Clone(before), func(uid types.UID) bool { return slices.Contains(after, uid) }); len(gone) > 0 {
			f.t.Errorf("%d of %d entries and pods are gone", len(gone), len(before))
		}
	}
}
