package plugin

import (
	"fmt"

	"k8s.io/utils/ptr"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// printPods tells how many of a service's pods are Ready, and whether callers that ask Consul find them. A rule's pods
// have no claim.
func printPods(e *explainer, pods istiosink.PodCount, claim *sinks.ServiceClaim) {
	inConsul := "no"
	if claim != nil && claim.Spec.Register != nil {
		inConsul = "yes"
		if registered := claim.Status.GetCondition(sinks.ConditionRegistered); !registered.IsTrue() {
			inConsul = "no (" + registered.GetReason() + ")"
		}
	}
	var table terminal.Table
	table.Add(fmt.Sprint(pods.Running), fmt.Sprint(pods.Ready), inConsul)
	table.Section(e.Out, "Pods", "RUNNING", "READY", "REGISTERED IN CONSUL")
}

// podsInStatus gives what the sink last wrote into a claim.
func podsInStatus(claim *sinks.ServiceClaim) istiosink.PodCount {
	return istiosink.PodCount{Running: int(ptr.Deref(claim.Status.Pods, 0)), Ready: int(ptr.Deref(claim.Status.ReadyPods, 0))}
}

// podsOf goes by the view of the cluster, or else by the claim. It gives nil where neither tells.
func podsOf(m *mesh, planned istiosink.Service) *istiosink.PodCount {
	switch {
	case m.cluster != nil && planned.Pods != nil:
		return planned.Pods
	case m.claim != nil && m.claim.Status.Pods != nil:
		return new(podsInStatus(m.claim))
	}
	return nil
}
