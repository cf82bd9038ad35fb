package workload

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestNamesSuitAServiceAndNeverCollide(t *testing.T) {
	if got := Name("IstioSink", "istio"); got != "istiosink-istio" {
		t.Errorf("got %q", got)
	}
	long := strings.Repeat("a", 250)
	seen := map[string]string{}
	for _, resource := range []string{"1", "a.b", "a-b", long + "x", long + "y", strings.Repeat("a.", 60) + "b"} {
		name := Name("ConsulSource", resource)
		if faults := validation.IsDNS1035Label(name + "-signing"); len(faults) > 0 {
			t.Errorf("%q: %v", name, faults)
		}
		if other, taken := seen[name]; taken {
			t.Errorf("%q and %q are both %q", resource, other, name)
		}
		seen[name] = resource
	}
}

func adapter(pods common.Pods) Workload {
	return Workload{Owner: &sources.ConsulSource{ObjectMeta: metav1.ObjectMeta{Name: "c"}}, Component: "adapter", Image: "image", Pods: pods}
}

func TestRepairDeployment(t *testing.T) {
	withLabel := deploymentOf(t, common.Pods{Labels: map[string]string{"team": "mesh"}})
	for name, test := range map[string]struct {
		edit     func(*appsv1.Deployment)
		replaced bool
	}{
		"defaulted":  {func(d *appsv1.Deployment) { d.Spec.Template.Spec.DNSPolicy = corev1.DNSClusterFirst }, false},
		"restarted":  {func(d *appsv1.Deployment) { d.Spec.Template.Annotations = map[string]string{"restartedAt": "now"} }, false},
		"new image":  {func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = "other" }, true},
		"older spec": {func(d *appsv1.Deployment) { *d = *withLabel.DeepCopy() }, true},
	} {
		want := deploymentOf(t, common.Pods{})
		have := want.DeepCopy()
		test.edit(have)
		repairDeployment(have, want)
		if replaced := have.Spec.Template.String() == want.Spec.Template.String(); replaced != test.replaced {
			t.Errorf("%s: the template was replaced: %t", name, replaced)
		}
	}
}

func TestUsersCannotChangeTheSelector(t *testing.T) {
	d := deploymentOf(t, common.Pods{Labels: map[string]string{labelWorkload: "other", "team": "mesh"}})
	if got := d.Spec.Template.Labels; got[labelWorkload] != "consulsource-c" || got["team"] != "mesh" {
		t.Errorf("the pods are labelled %q", got)
	}
}

func leaseWith(holder string, r lease.Report) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{lease.ReportAnnotation: r.Encode()}},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder},
	}
}

func TestReadyFollowsTheWorkingPod(t *testing.T) {
	rejected := lease.Condition{Reason: "TokenRejected", Message: "100% wrong"}
	available := appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}
	overQuota := appsv1.DeploymentStatus{Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue}}}
	for _, test := range []struct {
		name   string
		status appsv1.DeploymentStatus
		lease  *coordinationv1.Lease
		want   string
	}{
		{"at work", available, leaseWith("pod", lease.Report{Revision: "new"}), "True"},
		{"starting", available, leaseWith("pod", lease.Report{Revision: "new", Starting: true}), "Unknown Starting"},
		{"failing", available, leaseWith("pod", lease.Report{Revision: "new", Failure: rejected}), "False TokenRejected"},
		{"failing and not ready", appsv1.DeploymentStatus{}, leaseWith("pod", lease.Report{Revision: "new", Failure: rejected}), "False TokenRejected"},
		{"an old pod's report", available, leaseWith("pod", lease.Report{Revision: "old", Failure: rejected}), "Unknown Starting"},
		{"given up", available, leaseWith("", lease.Report{Revision: "new"}), "Unknown Starting"},
		{"crashed", appsv1.DeploymentStatus{}, leaseWith("pod", lease.Report{Revision: "new"}), "Unknown PodsUnavailable"},
		{"over quota", overQuota, &coordinationv1.Lease{}, "False DeploymentFailed"},
	} {
		state := State{lease: test.lease, deployment: &appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{annotationRevision: "new"}},
			Spec:       appsv1.DeploymentSpec{Replicas: new(int32(1))}, Status: test.status,
		}}
		var status sources.ConsulSourceStatus
		status.MarkSink(&duckv1.Addressable{})
		r, current := state.Report()
		state.Mark(status.Manage(), sources.ConditionWatching, r, current)
		ready := status.GetCondition(apis.ConditionReady)
		if got := strings.TrimSpace(string(ready.Status) + " " + ready.Reason); got != test.want {
			t.Errorf("%s: Ready is %q, want %q", test.name, got, test.want)
		}
	}
}

func TestOnlyNewsOnALeaseIsUrgent(t *testing.T) {
	counted := func(instances int32) lease.Report {
		return lease.Report{Totals: common.Totals{Services: 1, Instances: instances}}
	}
	before := leaseWith("a", counted(5))
	for name, test := range map[string]struct {
		after  *coordinationv1.Lease
		urgent bool
	}{
		"a renewal":    {leaseWith("a", counted(5)), false},
		"a new count":  {leaseWith("a", counted(6)), false},
		"none is left": {leaseWith("a", counted(0)), true},
		"a new holder": {leaseWith("b", counted(5)), true},
		"a failure":    {leaseWith("a", lease.Report{Totals: counted(5).Totals, Failure: lease.Condition{Reason: "NoLeader"}}), true},
	} {
		if got := isUrgent(before, test.after); got != test.urgent {
			t.Errorf("%s: urgent is %t", name, got)
		}
	}
}

func deploymentOf(t *testing.T, pods common.Pods) *appsv1.Deployment {
	t.Helper()
	deployment, err := adapter(pods).Deployment(nil)
	if err != nil {
		t.Fatal(err)
	}
	return deployment
}
