package names

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// NotSelected is the reason of an instance that its source leaves out.
const NotSelected = "NotSelected"

// Comparison is Consul beside what a sink makes of it.
type Comparison struct {
	Consul
	Planned map[string]istiosink.Service
	// Settings gives those that apply to a service.
	Settings func(service string) sinks.Settings
	// Try gives what the sink would make of a service in these catalogs, with one more rule for it.
	Try func(service string, rule sinks.Settings, catalogs []Catalog) (istiosink.Service, error)
}

// Domain gives Consul's domain. A suffix such as service.corp says that it is not the default one.
func (c Comparison) Domain(service string) string {
	if domain, ok := consulname.DomainOf(c.suffix(service)); ok {
		return domain
	}
	return consulname.Domain
}

func (c Comparison) suffix(service string) string {
	return strings.Trim(fold(c.Settings(service).Hosts.Suffix), ".")
}

// MainHost gives the host that a service has by its settings.
func (c Comparison) MainHost(service string) string { return service + "." + c.suffix(service) }

// WhyNoHost is for a host that the sink doesn't plan, though Consul has records for its name.
func (c Comparison) WhyNoHost(host string, name consulname.Name, records []Record) string {
	planned := c.Planned[name.ServiceName()]
	targets := Targets(records, planned, Route{}, 0)
	isRouted := slices.ContainsFunc(targets, func(t Target) bool { return t.Skipped == "" })
	switch {
	case !isHost(host):
		return "Istio allows no such host name"
	case !isRouted && targets[0].Skipped == NotSelected:
		return "the source doesn't select it"
	case !isRouted:
		return "its instances are skipped as " + targets[0].Skipped
	case slices.Contains(planned.LeftToDNS, host):
		return "the mesh can't carry it, as its problem explains"
	case slices.ContainsFunc(planned.Problems, func(p common.Problem) bool { return p.Reason == problem.HostClaimed }):
		return "a host of its service is taken, as its problem explains"
	}
	return "the sink's settings give it no host"
}

func isHost(host string) bool {
	return len(host) <= validation.DNS1123SubdomainMaxLength &&
		!slices.ContainsFunc(strings.Split(host, "."), func(label string) bool { return len(validation.IsDNS1123Label(label)) > 0 })
}
