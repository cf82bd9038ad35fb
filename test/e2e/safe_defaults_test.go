package e2e

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestASourceAndASinkHaveAStandbyOnAnotherNode(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: defaultPods, sink: defaultPods})
	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		spec := readAs[appsv1.Deployment](f, f.ref("deployment", f.leaseOf(owner).Name)).Spec
		apart := spec.Template.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		if *spec.Replicas != 2 || len(apart) != 1 || apart[0].PodAffinityTerm.TopologyKey != corev1.LabelHostname {
			t.Errorf("%s has %d replicas, and the anti-affinity %+v", owner, *spec.Replicas, apart)
		}
	}
	f.bothSinkPods()
	f.changeFlows("with a standby of each", time.Now())
}

func TestTwoSinksHandOutDifferentVirtualIPs(t *testing.T) {
	t.Parallel()
	// Their hosts have the same names, and so the same hashes.
	const sameHosts = "spec: {hosts: {suffix: shared-range.test}, exportTo: [.]}"
	all := oneEach("app", 5)
	addresses := sets.New[string]()
	for _, f := range []*fixture{start(t, setup{sink: sameHosts}), start(t, setup{sink: sameHosts})} {
		f.register(all...)
		f.waitObjectCount("serviceentry", len(all))
		for _, address := range f.virtualIPsByHost() {
			addresses.Insert(address...)
		}
	}
	if addresses.Len() != 2*len(all) {
		t.Errorf("%d hosts have the addresses %v", 2*len(all), sets.List(addresses))
	}
}
