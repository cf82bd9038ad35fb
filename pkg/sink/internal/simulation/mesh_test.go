//go:build simulation

package simulation

import (
	"fmt"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// lingering says what may still be there of a service that has left Consul.
type lingering struct{ hosts, endpoints bool }

// difference tells how the mesh, as Istio would read it, differs from Consul. It is empty where they are equal.
func (j *judge) difference(allowed lingering) string {
	mesh, strays := j.mesh()
	for i, dc := range j.datacenters {
		for _, service := range dc.names() {
			host := service + ".service.consul"
			if i > 0 {
				host = service + ".service." + dc.name + ".consul"
			}
			got, hasHost := mesh[host]
			delete(mesh, host)
			instances := dc.instances(service)
			if len(instances) == 0 && allowed.endpoints {
				continue
			}
			if exists := len(instances) > 0; hasHost != exists && (exists || !allowed.hosts) {
				return fmt.Sprintf("%s is in Consul: %t, and in Istio: %t", host, exists, hasHost)
			}
			if want := routes(instances); !slices.Equal(got, want) {
				return fmt.Sprintf("%s has %v, want %v", host, got, want)
			}
		}
	}
	if len(mesh) > 0 || len(strays) > 0 && !allowed.endpoints {
		return fmt.Sprintf("unknown hosts %v, and entries with no host %v", mesh, sets.List(strays))
	}
	return ""
}

// mesh gives each host's endpoints, and names the entries that no host selects. A host that two namespaces export has
// the endpoints of each in turn, so it equals Consul only once that has ended.
func (j *judge) mesh() (hosts map[string][]string, strays sets.Set[string]) {
	hosts = map[string][]string{}
	strays = sets.New[string]()
	known := j.knownToIstiod()
	for _, entry := range known.WorkloadEntries {
		if !isSelected(known, entry) {
			strays.Insert(entry.Name)
		}
	}
	for _, host := range known.ServiceEntries {
		var routed []string
		for _, spec := range routedBy(known, host) {
			routed = append(routed, route(spec.Address, int(translate.TargetPort(host.Spec.Ports[0], spec.Ports)), int(spec.Weight)))
		}
		slices.Sort(routed)
		if _, isTwice := hosts[host.Spec.Hosts[0]]; isTwice {
			routed = []string{"in two namespaces"}
		}
		hosts[host.Spec.Hosts[0]] = routed
	}
	return hosts, strays
}

// followsMCP reports whether istiod has been answered by MCP.
func (j *judge) followsMCP() bool { return j.isConnected && j.sink.served.Complete() }

// knownToIstiod gives the objects in the cluster, and those served by MCP whose names they lack.
func (j *judge) knownToIstiod() output.Stored {
	known := j.api.stored()
	for _, object := range j.served.Objects() {
		if j.api.objects[output.KeyOf(object)] == nil {
			known.Add(object)
		}
	}
	return known
}

// stored gives the sink's objects.
func (api *apiServer) stored() (stored output.Stored) {
	for _, key := range slices.Concat(api.keys(output.ServiceEntry), api.keys(output.WorkloadEntry)) {
		if !isForeign(key) {
			stored.Add(api.objects[key])
		}
	}
	return stored
}

func isExported(host *istio.ServiceEntry) bool { return !slices.Contains(host.Spec.ExportTo, "~") }

// statedBy gives the endpoints that an object holds itself.
func statedBy(object output.Object) []*networking.WorkloadEntry {
	switch object := object.(type) {
	case *istio.WorkloadEntry:
		return []*networking.WorkloadEntry{&object.Spec}
	case *istio.ServiceEntry:
		return slices.Clone(object.Spec.Endpoints)
	}
	return nil
}

func routedBy(among output.Stored, host *istio.ServiceEntry) []*networking.WorkloadEntry {
	specs := statedBy(host)
	for _, entry := range among.WorkloadEntries {
		if selects(host, entry) {
			specs = append(specs, &entry.Spec)
		}
	}
	return specs
}

func isSelected(among output.Stored, entry *istio.WorkloadEntry) bool {
	return slices.ContainsFunc(among.ServiceEntries, func(host *istio.ServiceEntry) bool { return selects(host, entry) })
}

func selects(host *istio.ServiceEntry, entry *istio.WorkloadEntry) bool {
	selector := host.Spec.WorkloadSelector
	return selector != nil && host.Namespace == entry.Namespace && labels.ValidatedSetSelector(selector.Labels).Matches(labels.Set(entry.Spec.Labels))
}

func routes(instances []events.Instance) (routes []string) {
	for _, instance := range instances {
		if isRoutable(instance) {
			routes = append(routes, route(instance.Address, instance.Port, instance.Weights.Passing))
		}
	}
	slices.Sort(routes)
	return routes
}

func route(address string, port, revision int) string {
	return fmt.Sprintf("%s:%d@%d", address, port, revision)
}
