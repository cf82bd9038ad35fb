package e2e

import (
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

// TestMCPOverTLS checks the sink's, since its pod has every port.
func TestNetworkPoliciesFitThePods(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	checkNetworkPolicy(f, "adapter", f.readyPod(f.Source()))
	checkNetworkPolicy(f, "controller", f.controllerPod())
}

// checkNetworkPolicy compares a sample with a pod. Nothing in the local stack enforces it.
func checkNetworkPolicy(f *fixture, component string, pod pods.Pod) {
	policy := readShipped[networkingv1.NetworkPolicy](f, "network-policies/"+component+".yaml").Spec
	if !selectorPicks(f, &policy.PodSelector, pod) {
		f.t.Errorf("the %s's policy doesn't select a pod with labels %v", component, pod.Labels)
	}
	open, needed, openToPeers := sets.New[int32](), sets.New[int32](), sets.New[int32]()
	for _, port := range pod.Spec.Containers[0].Ports {
		if port.Name != "probes" { // A pod's own node can always reach it.
			needed.Insert(port.ContainerPort)
		}
	}
	for _, rule := range policy.Ingress {
		fromPeers := slices.ContainsFunc(rule.From, func(from networkingv1.NetworkPolicyPeer) bool {
			return from.NamespaceSelector == nil && selectorPicks(f, from.PodSelector, pod)
		})
		for _, port := range rule.Ports {
			open.Insert(port.Port.IntVal)
			if number := port.Port.IntVal; (number == 15010 || number == 15012) && !admitsOnlyIstiod(rule) {
				f.t.Errorf("the sink's policy opens the MCP port %d to %v", number, rule.From)
			}
			if fromPeers {
				openToPeers.Insert(port.Port.IntVal)
			}
		}
	}
	if !open.Equal(needed) {
		f.t.Errorf("the %s's policy opens %v, want %v", component, sets.List(open), sets.List(needed))
	}
	if component == "sink" && !openToPeers.HasAll(8080, 8443, 15013) {
		f.t.Error("the sink's policy keeps a standby from forwarding to the holder, or from following it")
	}
}

func admitsOnlyIstiod(rule networkingv1.NetworkPolicyIngressRule) bool {
	return len(rule.From) == 1 && rule.From[0].NamespaceSelector != nil && rule.From[0].PodSelector != nil &&
		rule.From[0].PodSelector.MatchLabels["app"] == "istiod"
}
