package desired

import (
	networking "istio.io/api/networking/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Summary is what a claimed service's team is told of it. It lacks the problems, of which the output has some.
type Summary struct {
	sinks.ClaimedService
	Excluded, Moving bool
}

func summarize(claim *sinks.ServiceClaim, service translate.Service, views []catalog.View) *Summary {
	if claim == nil {
		return nil
	}
	summary := &Summary{Excluded: *service.Settings.Exclude}
	summary.AppliedGeneration = claim.Generation
	summary.Instances = int32(service.Instances())
	if pods := service.Pods; pods != nil {
		summary.PodPort = int32(service.Settings.PodPort)
		summary.Pods = new(int32(pods.Running))
		summary.ReadyPods = new(int32(pods.Ready))
	}
	for _, view := range views {
		summary.RegisteredInstances += int32(len(view.Instances) + view.Oversized)
	}
	summary.RegisteredInstances = max(summary.RegisteredInstances, summary.Instances) // A restored source tells of none.
	for _, host := range service.Hosts {
		spec := &host.Entry.Spec
		status := sinks.HostStatus{Name: host.Name(), Endpoints: int32(len(spec.Endpoints))}
		if spec.Resolution != networking.ServiceEntry_NONE && len(spec.Addresses) > 0 {
			status.VirtualIP = spec.Addresses[0]
		}
		for _, port := range spec.Ports {
			status.Ports = append(status.Ports, sinks.PortStatus{Port: int32(port.GetNumber()), Protocol: port.GetProtocol()})
		}
		if status.Endpoints == 0 {
			for _, entry := range service.Entries {
				if host.Routes(entry) {
					status.Endpoints++
				}
			}
		}
		summary.Hosts = append(summary.Hosts, status)
	}
	return summary
}
