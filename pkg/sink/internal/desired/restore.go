package desired

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// storedCopy is what one namespace has of one service.
type storedCopy struct {
	service, namespace string
	hosts              []*istio.ServiceEntry
	entries            []*istio.WorkloadEntry
	// rank says whose hosts and addresses stand where two services have the same: the lowest.
	rank int
}

// Restore adopts stored objects, with their ports and virtual IPs, and gives the services that need an Update.
// It calls believed for the objects that may stand in for their service until that is heard of.
func (d *State) Restore(stored output.Stored, believed func(service string, objects translate.Service)) (affected []string) {
	for _, c := range d.copiesOf(stored) {
		r := d.services[c.service]
		if r.isIn(c.namespace) {
			continue
		}
		// One at a time, since all inline endpoints as entries would double the memory.
		objects := translate.Service{Entries: append(c.entries, translate.InlineEntries(c.hosts, c.entries)...)}
		for _, host := range c.hosts {
			objects.Hosts = append(objects.Hosts, translate.Host{Entry: host})
		}
		// A team can write such objects itself, for any service.
		isOwn := c.namespace == d.mapping.Namespace
		old := oldCopy{placed: place(objects, c.namespace, nil), frozen: !isOwn, untrusted: !isOwn && !d.mapping.Delegates(c.namespace, c.service)}
		old.found = old.placed
		r.unplaced = r.unplaced || len(r.hosts)+len(r.entries) == 0
		if !old.untrusted {
			d.adopt(c.service, &r, old.placed, objects.Hosts)
			believed(c.service, objects)
		}
		r.move = &move{hidden: r.move.hidesHosts(), old: append(r.move.oldCopies(), old)}
		d.store(c.service, r)
		affected = append(affected, c.service)
	}
	return affected
}

// adopt makes stored objects those that a service's next translation starts from, as far as it has none.
// Halfway through a move, the entries that are whole are those beside the hosts.
func (d *State) adopt(service string, r *record, stored placed, hosts []translate.Host) {
	if !r.unplaced {
		return
	}
	// A copy that was about to go may lack the newest instances.
	if len(r.hosts) > 0 && len(hosts) > 0 && isForNobody(r.objects().Hosts[0]) && !isForNobody(hosts[0]) {
		for _, host := range r.objects().Hosts {
			delete(d.owners, host.Name())
		}
		r.hosts = nil
	}
	if len(r.hosts) == 0 && (len(hosts) > 0 || len(r.entries) == 0) {
		r.entries = stored.entries
	}
	for i, host := range hosts {
		if d.owners[host.Name()] == "" {
			d.owners[host.Name()], r.hosts = service, append(r.hosts, stored.hosts[i])
			d.addresses.restore(host)
		}
	}
}

func isForNobody(host translate.Host) bool {
	return slices.Contains(host.Entry.Spec.ExportTo, translate.Nobody)
}

func (d *State) copiesOf(stored output.Stored) []*storedCopy {
	copies := map[[2]string]*storedCopy{}
	copyOf := func(object output.Object) *storedCopy {
		key := [2]string{object.GetAnnotations()[translate.AnnotationService], object.GetNamespace()}
		if copies[key] == nil {
			copies[key] = &storedCopy{service: key[0], namespace: key[1]}
		}
		return copies[key]
	}
	for _, host := range stored.ServiceEntries {
		c := copyOf(host)
		c.hosts, c.rank = append(c.hosts, host), max(c.rank, d.rankOf(c.service, host))
	}
	for _, entry := range stored.WorkloadEntries {
		c := copyOf(entry)
		c.entries = append(c.entries, entry)
	}
	return slices.SortedFunc(maps.Values(copies), func(a, b *storedCopy) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.service, b.service), cmp.Compare(a.namespace, b.namespace))
	})
}

// rankOf puts a team's host last unless it looks like its service's own, so that an edit can't take another's.
func (d *State) rankOf(service string, host *istio.ServiceEntry) int {
	switch name := host.Spec.Hosts[0]; {
	case host.Namespace == d.mapping.Namespace:
		return 0
	case !strings.Contains("."+name+".", "."+service+"."):
		return 3
	case !slices.Equal(host.Spec.Addresses, []string{firstChoice(d.mapping.VirtualIPs, d.cluster.Share, name).String()}):
		return 2
	}
	return 1
}

// borrowHosts gives the hosts of the objects that a service is leaving behind, for one that has no others to start from.
func (m *move) borrowHosts() []translate.Host {
	if at := slices.IndexFunc(m.oldCopies(), oldCopy.hasHosts); at >= 0 {
		return m.old[at].objects().Hosts
	}
	return nil
}
