package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// team is a namespace beside a fixture's, with a sidecar of its own. Its fixture has the bridge's hosts and Consul.
type team struct {
	*fixture
	bridge *fixture
}

// teamLabel names the fixture that a team's namespace belongs to, for an istiod that reads only that test's namespaces.
const teamLabel = "test.consul.knative.dev/bridge"

func (f *fixture) addTeam(name string) team {
	f.t.Helper()
	own := *f
	own.Namespace, own.hostDomain = f.Namespace+"-"+name, f.domain()
	f.apply(fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s: %s}}}", own.Namespace, teamLabel, f.Namespace))
	f.t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if f.t.Failed() {
			objects, _ := f.stack.Kubectl(ctx, "get", "-n", own.Namespace, "serviceclaims,serviceentries,workloadentries,rolebindings", "-o", "yaml")
			f.t.Log(objects)
		}
		if _, err := f.stack.Kubectl(ctx, "delete", "namespace", own.Namespace, "--wait=false", "--ignore-not-found"); err != nil {
			f.t.Error(err)
		}
	})
	own.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	own.connectSidecar()
	return team{&own, f}
}

// delegate replaces the sink's delegations with one of these services to each team.
func (f *fixture) delegate(services string, to ...team) {
	f.t.Helper()
	var delegations []string
	for _, team := range to {
		delegations = append(delegations, fmt.Sprintf("{namespace: %s, services: [%s]}", team.Namespace, services))
	}
	f.patch(f.Sink(), fmt.Sprintf("spec: {delegations: [%s]}", strings.Join(delegations, ", ")))
}

func (t team) claimYAML(service, spec string) string {
	return fmt.Sprintf("{apiVersion: sinks.knative.dev/v1alpha1, kind: ServiceClaim, metadata: {name: %[1]s}, spec: {sink: {name: istio, namespace: %[2]s}, service: %[1]s, %[3]s}}",
		service, t.bridge.Namespace, spec)
}

// claim applies a claim that has the service's name, with more of its spec in flow YAML.
func (t team) claim(service, spec string) kube.Ref {
	t.t.Helper()
	t.apply(t.claimYAML(service, spec))
	return t.ref("serviceclaim", service)
}

func (t team) waitStatus(claim kube.Ref, holds func(sinks.ServiceClaimStatus) bool) {
	t.t.Helper()
	t.eventually(func(context.Context) error {
		if status := readAs[sinks.ServiceClaim](t.fixture, claim).Status; !holds(status) {
			return fmt.Errorf("the claim's status is %+v", status)
		}
		return nil
	})
}

// waitHome waits until a host is in this fixture's namespace, and the others have nothing of its service. It returns that entry.
func (f *fixture) waitHome(service string, others ...*fixture) (entry *istio.ServiceEntry) {
	f.t.Helper()
	find := func(in *fixture) *istio.ServiceEntry {
		entries := in.serviceEntries()
		if at := slices.IndexFunc(entries, func(e *istio.ServiceEntry) bool { return e.Spec.Hosts[0] == f.host(service) }); at >= 0 {
			return entries[at]
		}
		return nil
	}
	f.eventually(func(ctx context.Context) error {
		if entry = find(f); entry == nil {
			return fmt.Errorf("%s has no host of %s", f.Namespace, service)
		}
		for _, other := range others {
			left, err := f.stack.Kubectl(ctx, "get", "workloadentries", "-n", other.Namespace, "-l", "consul.knative.dev/service="+service, "-o", "name")
			if err != nil || left != "" || find(other) != nil {
				return errors.Join(fmt.Errorf("%s still has objects of %s", other.Namespace, service), err)
			}
		}
		return nil
	})
	return entry
}

// keepsSomeEndpoint fails the test if the sidecar has no endpoint of a service at any time until the test ends.
func (f *fixture) keepsSomeEndpoint(service string) {
	f.t.Helper()
	isEmpty := func(v *xds.View) bool { return len(v.Addresses(f.host(service))) == 0 }
	_, err := f.sidecar.WaitUntil(f.ctx(), func(v *xds.View) bool { return !isEmpty(v) })
	f.must(err)
	lost := f.sidecar.Expect(isEmpty)
	f.t.Cleanup(func() {
		if !lost.Cancel() {
			at, _ := lost.Wait(context.Background())
			f.t.Errorf("a sidecar in %s had no endpoint of %s at %s", f.Namespace, service, at)
		}
	})
}

// waitMay waits until the API server does or doesn't let a user do something in this fixture's namespace.
// The resource is written as in "sinks.knative.dev serviceclaims/status", with no group for the core one.
func (f *fixture) waitMay(want bool, user, verb, resource string) {
	f.t.Helper()
	asked := &authorizationv1.ResourceAttributes{Namespace: f.Namespace, Verb: verb}
	if group, rest, hasGroup := strings.Cut(resource, " "); hasGroup {
		asked.Group, resource = group, rest
	}
	asked.Resource, asked.Subresource, _ = strings.Cut(resource, "/")
	f.eventually(func(ctx context.Context) error {
		review, err := f.stack.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx,
			&authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: asked}}, metav1.CreateOptions{})
		if err == nil && review.Status.Allowed != want {
			err = fmt.Errorf("whether %s may %s %s in %s isn't %t", user, verb, resource, f.Namespace, want)
		}
		return err
	})
}

func (f *fixture) sinkAccount() string {
	return "system:serviceaccount:" + f.Namespace + ":istiosink-istio"
}

// bind gives a user a ClusterRole in this fixture's namespace.
func (f *fixture) bind(user, role string) {
	f.t.Helper()
	_, err := f.stack.Kubectl(f.ctx(), "create", "rolebinding", user, "-n", f.Namespace, "--clusterrole", role, "--user", user)
	f.must(err)
}

// waitKubernetesEvent waits for one about an object, whose message has the text.
func (f *fixture) waitKubernetesEvent(about kube.Ref, reason, text string) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		messages, err := f.stack.Kubectl(ctx, "get", "events", "-n", about.Namespace, "-o", "jsonpath={.items[*].message}",
			"--field-selector", "involvedObject.name="+about.Name+",reason="+reason)
		if err == nil && !strings.Contains(messages, text) {
			err = fmt.Errorf("the %s Events of %s say %q, want %q", reason, about, messages, text)
		}
		return err
	})
}
