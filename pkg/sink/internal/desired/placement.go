package desired

import (
	"net/netip"

	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// placement is a service's objects in one namespace, and the claim that put them there, if any.
type placement struct {
	namespace string
	claim     *sinks.ServiceClaim
	hosts     []*output.Packed
	// entries has the inline endpoints too, which objects lacks.
	entries []*output.Packed
	objects []*output.Packed
	// fixedIPs are the virtual IPs that the user chose, in the order of the hosts.
	fixedIPs []netip.Addr
}

func place(service translate.Service, namespace string, claim *sinks.ServiceClaim) placement {
	p := placement{namespace: namespace, claim: claim}
	isObject := sets.New(service.WorkloadEntries()...)
	for _, entry := range service.Entries {
		packed := output.Pack(entry)
		p.entries = append(p.entries, packed)
		if isObject.Has(entry) {
			p.objects = append(p.objects, packed)
		}
	}
	for _, host := range service.Hosts {
		p.hosts = append(p.hosts, output.Pack(host.Entry))
		p.fixedIPs = append(p.fixedIPs, host.FixedIP)
	}
	p.objects = append(p.objects, p.hosts...)
	return p
}

// unpack gives what the next translation carries over from.
func (p placement) unpack() (service translate.Service) {
	for i, host := range p.hosts {
		service.Hosts = append(service.Hosts, translate.Host{Entry: host.Host(), FixedIP: p.fixedIPs[i]})
	}
	for _, entry := range p.entries {
		service.Entries = append(service.Entries, entry.Entry())
	}
	return service
}

func (p placement) hasHosts() bool { return len(p.hosts) > 0 }

func (p placement) isEmpty() bool { return len(p.hosts)+len(p.entries) == 0 }

// workloadEntries counts the entries that are objects.
func (p placement) workloadEntries() int { return len(p.objects) - len(p.hosts) }
