package reconciler

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
)

// withMCP gives the pods their ports, their settings and the right to their snapshot.
func withMCP(w workload.Workload, settings sinks.MCP) (workload.Workload, error) {
	for _, port := range mcpPorts(settings) {
		w.Ports = append(w.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port})
	}
	w.KillWhenFrozen = true // istiod itself takes 40 s to give a silent connection up.
	w.Ports = append(w.Ports, corev1.ContainerPort{Name: "tls-peers", ContainerPort: mcp.PeerPort})
	variable, err := workload.JSONEnv(program.EnvMCP, settings)
	if err != nil {
		return workload.Workload{}, err
	}
	w.Env = append(w.Env, variable)
	w.Rules = append(w.Rules, rbacv1.PolicyRule{
		APIGroups: []string{corev1.GroupName}, Resources: []string{"configmaps"}, ResourceNames: shardNames(w), Verbs: []string{"get", "update"},
	})
	return w, nil
}

// mcpPorts are the Service's, the safer one last. Their targets are names, which leaves out the pods that lack them.
func mcpPorts(settings sinks.MCP) (ports []corev1.ServicePort) {
	add := func(name string, port int32) {
		ports = append(ports, corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromString(name)})
	}
	if settings.ServesPlain() {
		add("grpc-mcp", mcp.PlainPort)
	}
	if settings.ServesTLS() {
		add("tls-mcp", mcp.TLSPort)
	}
	return ports
}

// setMCPAddress keeps the istiods that the status names, until a current report tells of them.
func setMCPAddress(sink *sinks.IstioSink, host, caCerts string) {
	ports := mcpPorts(sink.Spec.MCP)
	status := &sinks.MCPStatus{Address: fmt.Sprintf("xds://%s:%d", host, ports[len(ports)-1].Port)}
	if sink.Spec.MCP.ServesTLS() {
		status.CACerts = caCerts
	}
	if sink.Status.MCP != nil {
		status.Istiods = sink.Status.MCP.Istiods
	}
	sink.Status.MCP = status
}

func clearMCP(status *sinks.IstioSinkStatus) error {
	status.MCP = nil
	return errors.Join(status.Manage().ClearCondition(sinks.ConditionIstiodConnected), status.Manage().ClearCondition(sinks.ConditionOutputChanged))
}

// markMCP goes after the conditions that count towards Ready, as common.Warn does.
func markMCP(sink *sinks.IstioSink, seen lease.MCPReport) error {
	status := sink.Status.MCP
	status.Istiods = nil
	for _, istiod := range seen.Istiods {
		status.Istiods = append(status.Istiods, istiod.Name)
	}
	warn(sink, sinks.ConditionOutputChanged, whyChanging(sink.Spec, status.Address, seen))
	if !sink.Spec.Output.Is(sinks.OutputMCP) {
		return sink.Status.Manage().ClearCondition(sinks.ConditionIstiodConnected)
	}
	warn(sink, sinks.ConditionIstiodConnected, whyUnserved(status.Address, seen.Istiods))
	return nil
}

// markNoPod takes back what the last pod said of its istiods.
func markNoPod(sink *sinks.IstioSink) {
	sink.Status.MCP.Istiods = nil
	if sink.Spec.Output.Is(sinks.OutputMCP) {
		common.Warn(sink.Status.Manage(), sinks.ConditionIstiodConnected, "NoIstiod", "the sink has no available pod, so an istiod that has it in configSources can't start")
	}
}

func whyUnserved(address string, istiods []lease.Istiod) lease.Condition {
	if len(istiods) == 0 {
		return lease.Condition{Reason: "NoIstiod", Message: fmt.Sprintf(
			"no istiod is connected: add %s to configSources in Istio's mesh config, restart istiod, and check any NetworkPolicy", address)}
	}
	if at := slices.IndexFunc(istiods, func(istiod lease.Istiod) bool { return istiod.State == lease.IstiodBehind }); at >= 0 {
		return lease.Condition{Reason: "IstiodBehind", Message: istiods[at].Name + " hasn't acknowledged the sink's last response, so its proxies may have old endpoints: check that istiod's CPU and log"}
	}
	return lease.Condition{}
}

// whyChanging tells the next step of a change of output.
func whyChanging(spec sinks.IstioSinkSpec, address string, seen lease.MCPReport) lease.Condition {
	isMCP := spec.Output.Is(sinks.OutputMCP)
	isRetired := spec.RetiredOutput != ""
	switch {
	case isMCP && seen.Objects == lease.ObjectsNone:
		return lease.Condition{}
	case isMCP && seen.Objects == lease.ObjectsRemoving:
		return lease.Condition{Reason: "RemovingObjects", Message: "the sink is deleting its ServiceEntries and WorkloadEntries"}
	case isMCP && isRetired:
		return lease.Condition{Reason: "AwaitingIstiod", Message: "the sink keeps writing ServiceEntries and WorkloadEntries until an istiod has received them by MCP from " + address}
	case isMCP:
		return lease.Condition{Reason: "ObjectsKept", Message: fmt.Sprintf(
			"the sink serves MCP and still writes ServiceEntries and WorkloadEntries: once every istiod has %s in configSources, set retiredOutput to Kubernetes", address)}
	case seen.Objects != lease.ObjectsWritten:
		return lease.Condition{Reason: "WritingObjects", Message: "the sink is still writing its ServiceEntries and WorkloadEntries: don't change istiod's configSources yet"}
	case isRetired && len(seen.Istiods) > 0:
		return lease.Condition{Reason: "AwaitingIstiod", Message: fmt.Sprintf("the sink keeps serving MCP until %s is restarted without %s in configSources", seen.Istiods[0].Name, address)}
	case isRetired:
		return lease.Condition{Reason: "AwaitingIstiod", Message: "the sink keeps serving MCP for up to four more minutes, in case an istiod is reconnecting"}
	}
	return lease.Condition{Reason: "MCPKept", Message: fmt.Sprintf(
		"all entries are written, and the sink still serves MCP: remove %s from configSources, restart every istiod, and then set retiredOutput to MCP", address)}
}
