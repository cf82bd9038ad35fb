package chart

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/eventingconsul/eventing-consul/test/internal/helm"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// A new object fails this until it is kept, or is listed as one that no running bridge needs.
func TestUninstallDeletesOnlyWhatNoBridgeNeeds(t *testing.T) {
	want := []string{
		"ClusterRole/eventing-consul-addressable-resolver",
		"ClusterRole/eventing-consul-controller",
		"ClusterRole/eventing-consul-event-policy-reader",
		"ClusterRoleBinding/eventing-consul-addressable-resolver",
		"ClusterRoleBinding/eventing-consul-controller",
		"ClusterRoleBinding/eventing-consul-event-policy-reader",
		"ConfigMap/eventing-consul/config-leader-election",
		"ConfigMap/eventing-consul/config-logging",
		"ConfigMap/eventing-consul/config-observability",
		"ConfigMap/eventing-consul/eventing-consul-dashboard",
		controller,
		"NetworkPolicy/eventing-consul/eventing-consul-controller",
		"PodMonitor/eventing-consul/eventing-consul",
		"PrometheusRule/eventing-consul/eventing-consul",
		"ServiceAccount/eventing-consul/eventing-consul-controller",
	}
	deleted := slices.DeleteFunc(render(t, everything), isKept)
	if diff := cmp.Diff(want, ids(deleted)); diff != "" {
		t.Errorf("an uninstall deletes (-want +got):\n%s", diff)
	}
}

func isKept(object *kube.Object) bool {
	for key, value := range helm.Keep {
		if object.GetAnnotations()[key] != value {
			return false
		}
	}
	return true
}
