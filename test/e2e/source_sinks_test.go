package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

func TestSourceFollowsItsSink(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	listing := recorder.Is("catalog.listed", "")

	t.Log("A Service that comes late, goes and comes back")
	f.applySourceAlone("consul", "spec: {resyncPeriod: 2s, sink: {ref: {apiVersion: v1, kind: Service, name: display}}}")
	f.waitNotReady(f.Source(), "SinkNotFound", "display")
	display, _ := f.exposeRecorder("display")
	f.waitEventAt(display, listing)
	f.delete(f.ref("service", "display"))
	f.waitNotReady(f.Source(), "SinkNotFound", "display")
	display, _ = f.exposeRecorder("display")
	f.waitEventAt(display, listing)

	t.Log("A URI")
	plain, plainURL := f.exposeRecorder("plain")
	f.patch(f.Source(), fmt.Sprintf("spec: {sink: {ref: null, uri: %q}}", plainURL+"/hook"))
	f.waitEventAt(plain, listing)
	f.waitRow(f.Source(), "True", plainURL+"/hook")
}

// targetKind is an addressable kind that no controller runs, so a test can set its address.
const targetKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: targets.e2e.example}
spec:
  group: e2e.example
  scope: Namespaced
  names: {kind: Target, plural: targets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: target-resolver, labels: {duck.knative.dev/addressable: "true"}}
rules: [{apiGroups: [e2e.example], resources: [targets], verbs: [get, list, watch]}]
`

func TestSinkThatMovesToHTTPSAndOIDC(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	listing := recorder.Is("catalog.listed", "")
	moveTo := func(address string) {
		f.apply("{apiVersion: e2e.example/v1, kind: Target, metadata: {name: box}, status: {address: " + address + "}}")
	}
	exposeTLS := func(name string, ca *certs.CA) (*recorder.Recorder, string) {
		received := &recorder.Recorder{}
		url, err := f.stack.Proxy.ExposeTLS(f.ctx(), f.Namespace, name, received, ca)
		f.must(err)
		return received, url
	}
	f.apply(targetKind)

	t.Log("CACerts and an audience")
	ca := certs.NewCA()
	first, url := exposeTLS("first", ca)
	moveTo(fmt.Sprintf("{url: %q, CACerts: %q, audience: target}", url, ca.Cert))
	f.applySourceAlone("consul", "spec: {resyncPeriod: 2s, sink: {ref: {apiVersion: e2e.example/v1, kind: Target, name: box}}}")
	token := strings.TrimPrefix(f.waitEventAt(first, listing).Header.Get("Authorization"), "Bearer ")
	review := func(audiences ...string) authenticationv1.TokenReviewStatus {
		answer, err := f.stack.Client.AuthenticationV1().TokenReviews().Create(f.ctx(),
			&authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: audiences}}, metav1.CreateOptions{})
		f.must(err)
		return answer.Status
	}
	f.waitReady(f.Source())
	account := *readAs[sources.ConsulSource](f, f.Source()).Status.Auth.ServiceAccountName
	if got := review("target"); !got.Authenticated || got.User.Username != "system:serviceaccount:"+f.Namespace+":"+account {
		t.Errorf("the token's review is %+v, want the account %s", got, account)
	}
	if review().Authenticated {
		t.Error("the sink got a token that is good for the API server")
	}

	t.Log("A certificate that only a trust bundle vouches for")
	ca = certs.NewCA()
	second, url := exposeTLS("second", ca)
	moveTo(fmt.Sprintf("{url: %q}", url))
	f.waitCondition(f.Source(), kube.Condition{Type: "Delivering", Status: "False", Message: "certificate"})
	if len(second.Events()) > 0 {
		t.Error("a sink that isn't trusted got events")
	}
	f.apply(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: roots, labels: {networking.knative.dev/trust-bundle: "true"}}, data: {ca.crt: %q}}`, ca.Cert))
	if f.waitEventAt(second, listing).Header.Get("Authorization") != "" {
		t.Error("a sink with no audience got a token")
	}
}

const podSettings = `
replicas: 2
resources: {requests: {cpu: 10m}, limits: {memory: 1Gi}}
labels: {team: mesh}
annotations: {example.com/owner: platform}
nodeSelector: {pool: system}
tolerations: [{key: dedicated, operator: Exists}]
affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: fast, operator: Exists}]}}]}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: system-cluster-critical
imagePullSecrets: [{name: registry}]
`

func TestDirectSinkWithPodSettings(t *testing.T) {
	t.Parallel()
	var want common.Pods
	settings, err := yaml.YAMLToJSON([]byte(podSettings))
	if err := errors.Join(err, yaml.UnmarshalStrict(settings, &want)); err != nil {
		t.Fatal(err)
	}
	f := start(t, setup{
		source: fmt.Sprintf("spec: {pods: %s, sink: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}}}", settings),
		sink:   fmt.Sprintf("spec: {pods: %s}", settings),
	})
	began, web := time.Now(), instance("web", 1)
	f.register(web)
	f.waitEndpoints("web", web)
	if strays := f.events.Events(); len(strays) > 0 {
		t.Errorf("%d events went through the Broker", len(strays))
	}
	t.Log("With no Broker, the endpoint came after", time.Since(began))

	for _, name := range []string{"consulsource-consul", "istiosink-istio"} {
		f.must(f.stack.WaitRollout(f.ctx(), f.Namespace, name))
		spec := readAs[appsv1.Deployment](f, f.ref("deployment", name)).Spec
		pod := spec.Template.Spec
		got := common.Pods{
			Replicas: spec.Replicas, Resources: &pod.Containers[0].Resources,
			Labels:       map[string]string{"team": spec.Template.Labels["team"]},
			Annotations:  map[string]string{"example.com/owner": spec.Template.Annotations["example.com/owner"]},
			NodeSelector: pod.NodeSelector, Tolerations: pod.Tolerations, Affinity: pod.Affinity,
			TopologySpreadConstraints: pod.TopologySpreadConstraints, PriorityClassName: pod.PriorityClassName, ImagePullSecrets: pod.ImagePullSecrets,
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
