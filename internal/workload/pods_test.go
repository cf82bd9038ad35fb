package workload

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

func TestPodsStayOutOfTheMeshUnlessTheUserAsks(t *testing.T) {
	for name, test := range map[string]struct {
		pods         common.Pods
		inject, mode string
	}{
		"by default":         {common.Pods{}, "false", "none"},
		"the label":          {common.Pods{Labels: map[string]string{"sidecar.istio.io/inject": "true"}}, "true", "none"},
		"the annotation":     {common.Pods{Annotations: map[string]string{"sidecar.istio.io/inject": "true"}}, "", "none"},
		"a revision":         {common.Pods{Labels: map[string]string{"istio.io/rev": "canary"}}, "", "none"},
		"ambient":            {common.Pods{Labels: map[string]string{"istio.io/dataplane-mode": "ambient"}}, "false", "ambient"},
		"another annotation": {common.Pods{Annotations: map[string]string{"team": "mesh"}}, "false", "none"},
	} {
		got := deploymentOf(t, test.pods).Spec.Template.Labels
		if got["sidecar.istio.io/inject"] != test.inject || got["istio.io/dataplane-mode"] != test.mode {
			t.Errorf("%s: the pods are labelled %q", name, got)
		}
	}
}

func TestReplicasPreferNodesOfTheirOwnUnlessTheUserSpreadsThem(t *testing.T) {
	for name, test := range map[string]struct {
		pods   common.Pods
		spread bool
	}{
		"by default":         {common.Pods{}, true},
		"a node affinity":    {common.Pods{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}}, true},
		"an anti-affinity":   {common.Pods{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{}}}, false},
		"a spread over keys": {common.Pods{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{TopologyKey: "rack"}}}, false},
	} {
		given := test.pods.Affinity.String()
		got := deploymentOf(t, test.pods).Spec.Template.Spec.Affinity
		if spread := got.String() != given; spread != test.spread || test.pods.Affinity.String() != given {
			t.Errorf("%s: the affinity is %v, and the spec's %v", name, got, test.pods.Affinity)
		}
		if test.pods.Affinity != nil && got.NodeAffinity.String() != test.pods.Affinity.NodeAffinity.String() {
			t.Errorf("%s: the node affinity is lost", name)
		}
	}
}
