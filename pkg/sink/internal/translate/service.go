package translate

import (
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Service is one service's share of the mesh.
type Service struct {
	// Hosts have no virtual IP yet, since that depends on the other services.
	Hosts []Host
	// Entries are the endpoints. Those that hosts list inline are no objects of their own.
	Entries  []*istio.WorkloadEntry
	Verdicts []Verdict
	// Pods is nil unless the service has a podSelector.
	Pods *PodCount
	// LeftToDNS names the hosts that the mesh can't carry.
	LeftToDNS []string
	// Settings are those that applied.
	Settings sinks.Settings
	// Follows names the other services that this result depends on. Waits means that one of them is yet to be heard of.
	Follows []string
	Waits   bool
	// Facts are those of the cluster that it depends on.
	Facts []clusterview.Fact
	// Hostnames are those whose look-up it depends on.
	Hostnames []MachineName
	// MayGoInline means that it has WorkloadEntries only because Auto had room for them.
	MayGoInline bool
}

// PodCount counts the running pods that a podSelector picks.
type PodCount struct{ Running, Ready int }

func countPods(pods []*clusterview.Pod) *PodCount {
	count := &PodCount{}
	for _, pod := range pods {
		if pod.State != clusterview.PodGone {
			count.Running++
		}
		if pod.State == clusterview.PodReady {
			count.Ready++
		}
	}
	return count
}

// Verdict tells what became of one instance: an entry, which it may share with others, or the reason that it has none.
type Verdict struct {
	Source, Node, ID string
	Entry            *istio.WorkloadEntry
	Reason, Message  string
}

// Host finds one of the service's hosts.
func (s Service) Host(name string) *Host {
	if at := slices.IndexFunc(s.Hosts, func(h Host) bool { return h.Name() == name }); at >= 0 {
		return &s.Hosts[at]
	}
	return nil
}

// Instances counts the entries, but for the copies that a tag's or a datacenter's host has of its own.
func (s Service) Instances() (count int) {
	for _, entry := range s.Entries {
		if entry.Spec.Labels[labelScope] == "" {
			count++
		}
	}
	return count
}

// EmptyHosts names the hosts that have no endpoint, neither an instance nor a Ready pod.
func (s Service) EmptyHosts() (names []string) {
	hasReadyPods := s.Pods != nil && s.Pods.Ready > 0
	for _, host := range s.Hosts {
		hasEndpoint := len(host.Entry.Spec.Endpoints) > 0 || hasReadyPods && host.SelectsPods() || slices.ContainsFunc(s.Entries, host.Routes)
		if !hasEndpoint {
			names = append(names, host.Name())
		}
	}
	return names
}

// WithoutUnusedCopies gives the service without the endpoints that were made for a host which it couldn't have.
func (s Service) WithoutUnusedCopies() Service {
	s.Entries = slices.DeleteFunc(s.Entries, func(entry *istio.WorkloadEntry) bool {
		return entry.Spec.Labels[labelScope] != "" && !slices.ContainsFunc(s.Hosts, func(host Host) bool { return host.Routes(entry) })
	})
	return s
}

// WorkloadEntries gives the entries that must be objects. Where a host lists a source's endpoints, those are only the
// ones that another host routes by itself.
func (s Service) WorkloadEntries() []*istio.WorkloadEntry {
	inlineSources := sets.New[string]()
	for _, host := range s.Hosts {
		if host.isInline() {
			inlineSources.Insert(Sources(host.Entry)...)
		}
	}
	return filter(s.Entries, func(entry *istio.WorkloadEntry) bool {
		routesByItself := func(host Host) bool { return !host.isInline() && host.Routes(entry) }
		return !inlineSources.Has(entry.Annotations[AnnotationSource]) || slices.ContainsFunc(s.Hosts, routesByItself)
	})
}

// Within gives the service with only those of its instances that another has too, and at the other's addresses.
func (s Service) Within(other Service) Service {
	current := map[string]*networking.WorkloadEntry{}
	for _, entry := range other.Entries {
		current[entry.Name] = &entry.Spec
	}
	s.Entries = slices.DeleteFunc(s.Entries, func(entry *istio.WorkloadEntry) bool { return current[entry.Name] == nil })
	for _, entry := range s.Entries {
		catchUp(&entry.Spec, current[entry.Name])
	}
	for _, host := range s.Hosts {
		spec := &host.Entry.Spec
		spec.Endpoints = slices.DeleteFunc(spec.Endpoints, func(endpoint *networking.WorkloadEntry) bool { return current[endpoint.GetLabels()[labelEntry]] == nil })
		for _, endpoint := range spec.Endpoints {
			catchUp(endpoint, current[endpoint.Labels[labelEntry]])
		}
		if len(spec.Endpoints) == 0 && host.isInline() {
			spec.Resolution = networking.ServiceEntry_STATIC // Or proxies would resolve the host itself.
		}
	}
	return s
}

// catchUp takes from an endpoint what Consul decides, and leaves what a claim may have.
func catchUp(old, current *networking.WorkloadEntry) {
	old.Address = current.Address
	old.Weight = current.Weight
	for name := range old.Ports {
		if number := current.Ports[name]; number != 0 {
			old.Ports[name] = number
		}
	}
}
