package desired

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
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

// copiesOf gives the copies in the order in which they are believed.
func copiesOf(stored output.Stored, mapping *translate.Mapping, share clusterview.Share) []*storedCopy {
	copies := map[[2]string]*storedCopy{}
	copyOf := func(object output.Object) *storedCopy {
		key := [2]string{translate.ServiceOf(object), object.GetNamespace()}
		if copies[key] == nil {
			copies[key] = &storedCopy{service: key[0], namespace: key[1]}
		}
		return copies[key]
	}
	for _, host := range stored.ServiceEntries {
		c := copyOf(host)
		c.hosts = append(c.hosts, host)
		c.rank = max(c.rank, c.rankOf(host, mapping, share))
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
func (c *storedCopy) rankOf(host *istio.ServiceEntry, mapping *translate.Mapping, share clusterview.Share) int {
	name := host.Spec.Hosts[0]
	switch {
	case host.Namespace == mapping.Namespace:
		return 0
	case !strings.Contains("."+name+".", "."+c.service+"."):
		return 3
	case !slices.Equal(host.Spec.Addresses, []string{firstChoice(mapping.VirtualIPs, share, name).String()}):
		return 2
	}
	return 1
}
