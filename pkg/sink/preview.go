package sink

import (
	"cmp"
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/desired"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Preview works out the objects that a sink would write, with no cluster. It isn't safe for concurrent use.
type Preview struct {
	state *desired.State
	// stored waits for the first Update.
	stored   output.Stored
	settings map[string]sinks.Settings
}

// NewPreview starts from the ServiceEntries that the sink's namespace has, and those of its claims, since a host keeps
// its port, its virtual IP and its owner. It fails for a spec that a sink would refuse.
func NewPreview(sink *sinks.IstioSink, existing []*istio.ServiceEntry) (*Preview, error) {
	mapping, err := translate.NewMapping(sink)
	if err != nil {
		return nil, err
	}
	environment := desired.Environment{Mapping: mapping, Cluster: &clusterview.View{}, AnyListFits: sink.Spec.Output.Is(sinks.OutputMCP)}
	p := &Preview{state: desired.New(environment), settings: map[string]sinks.Settings{}}
	for _, host := range existing {
		host = host.DeepCopy()
		host.Namespace = cmp.Or(host.Namespace, sink.Namespace)
		if Owns(sink, host) && len(host.Spec.Hosts) > 0 {
			p.stored.Add(host)
		} else {
			p.state.SetForeign(output.ForeignOf(host))
		}
	}
	return p, nil
}

// Restore adds the entries that the sink has written, as objects or inline, since they tell where a port has led.
// It goes before Update.
func (p *Preview) Restore(entries []*istio.WorkloadEntry) {
	for _, entry := range entries {
		entry = entry.DeepCopy()
		entry.Namespace = cmp.Or(entry.Namespace, p.state.Mapping.Namespace)
		p.stored.Add(entry)
	}
}

// Claim puts in force those of the sink's claims that it would admit, and tells why it refuses each of the others.
// It goes before Update.
func (p *Preview) Claim(claims []*sinks.ServiceClaim) (refused map[*sinks.ServiceClaim]string) {
	mapping, refusals := p.state.Mapping.WithClaims(claims)
	p.state.Mapping = mapping
	refused = map[*sinks.ServiceClaim]string{}
	for claim, why := range refusals {
		refused[claim] = why.Message
	}
	return refused
}

// SetCluster takes the ConfigMap in which the controller tells the sink of the rest of its cluster. It goes before Update.
func (p *Preview) SetCluster(configMap *corev1.ConfigMap) error {
	view, err := clusterview.Decode(configMap)
	if err != nil {
		return err
	}
	p.state.SetCluster(view)
	return nil
}

// ClusterConfigMap names that ConfigMap, which is in the sink's namespace.
func ClusterConfigMap(sink string) string {
	return clusterview.ConfigMapName(workload.Name("IstioSink", sink))
}

// Settings gives those that apply to a service: the defaults, overlaid with the sink's, with each rule that matches and
// with its claim. A rule that matches by tag or Meta counts once the service has had an Update.
func (p *Preview) Settings(service string) sinks.Settings {
	if settings, updated := p.settings[service]; updated {
		return settings
	}
	return p.state.Mapping.Settings(service)
}

// Unmatched gives a problem for each rule and claim whose name fits none of Consul's services.
func (p *Preview) Unmatched(services []string) []common.Problem {
	return translate.Unmatched(p.state.Mapping, services)
}

// View is what one source says of a service.
type View struct {
	// Source is the namespace/name of a source that the sink lists.
	Source string
	Origin events.Origin
	// Query is the name of the prepared query whose results these are, if they are.
	Query     string
	Instances []events.Instance
	// Oversized counts the instances that are too big for an event.
	Oversized int
}

// Service is what a sink makes of one service.
type Service struct {
	ServiceEntries []*istio.ServiceEntry
	// WorkloadEntries lacks the instances that are only listed inline.
	WorkloadEntries []*istio.WorkloadEntry
	Verdicts        []Verdict
	Problems        []common.Problem
	// Pods is nil unless the service has a podSelector. It counts none without SetCluster.
	Pods *PodCount
	// LeftToDNS names the hosts that the mesh can't carry.
	LeftToDNS []string
	// Follows names the other services that these objects depend on, such as one that an address names.
	// Update must be given their views too.
	Follows []string
}

// PodCount counts the running pods that a podSelector picks.
type PodCount = translate.PodCount

// Verdict tells what became of one instance.
type Verdict struct {
	Source, Node, ID string
	// Entry is the instance as it is routed, whether as an object or inline. Where it is nil, Reason and Message say why.
	Entry           *istio.WorkloadEntry
	Reason, Message string
}

// Update takes services by name, each with its views in the order of the sink's sources, and gives their objects.
// A later call builds on what earlier ones handed out.
func (p *Preview) Update(views map[string][]View) map[string]Service {
	p.state.Restore(p.stored, func(string, translate.Service) {})
	p.stored = output.Stored{}
	services := make(map[string]Service, len(views))
	fixed := make(catalog.Fixed, len(views))
	for name, given := range views {
		fixed[name] = catalogViews(given)
	}
	for queue := slices.Sorted(maps.Keys(views)); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if _, given := views[name]; given {
			var log problem.Log
			input := p.state.Input(name, fixed)
			service, affected := p.state.Settle(input, translate.Build(translate.Resolve(input, &log)), &log)
			services[name] = previewOf(service)
			p.settings[name] = service.Settings
			queue = append(queue, affected...)
		}
	}
	return services
}

func catalogViews(views []View) []catalog.View {
	converted := make([]catalog.View, len(views))
	for i, view := range views {
		converted[i] = catalog.View{Source: view.Source, Origin: view.Origin, Query: view.Query, Instances: view.Instances, Oversized: view.Oversized}
	}
	return converted
}

func previewOf(service desired.Service) Service {
	preview := Service{WorkloadEntries: service.WorkloadEntries(), Problems: service.Problems, Pods: service.Pods, Follows: service.Follows, LeftToDNS: service.LeftToDNS}
	for _, host := range service.Hosts {
		preview.ServiceEntries = append(preview.ServiceEntries, host.Entry)
	}
	for _, verdict := range service.Verdicts {
		preview.Verdicts = append(preview.Verdicts, Verdict(verdict))
	}
	return preview
}
