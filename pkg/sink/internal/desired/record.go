package desired

import (
	"net/netip"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/packed"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// record is what is kept of a service between its updates.
type record struct {
	hosts   []packedHost
	entries []packed.Object
	// workloadEntries counts the entries that are objects too.
	workloadEntries    int
	follows            []string
	waits, mayGoInline bool
	problems           []common.Problem
	skipped            int
	// denied are the hosts that it wants and can't have.
	denied []string
}

type packedHost struct {
	entry   packed.Object
	fixedIP netip.Addr
}

func recordOf(s Service) record {
	r := record{
		entries: make([]packed.Object, len(s.Entries)), workloadEntries: len(s.WorkloadEntries()),
		follows: s.Follows, waits: s.Waits, mayGoInline: s.MayGoInline, problems: s.Problems,
	}
	for _, host := range s.Hosts {
		r.hosts = append(r.hosts, packedHost{packed.Pack(host.Entry), host.FixedIP})
	}
	for i, entry := range s.Entries {
		r.entries[i] = packed.Pack(entry)
	}
	return r
}

func (r record) isEmpty() bool {
	return len(r.hosts)+len(r.entries)+len(r.problems)+len(r.follows) == 0
}

// objects gives what the next translation carries over from.
func (r record) objects() (s translate.Service) {
	for _, host := range r.hosts {
		s.Hosts = append(s.Hosts, translate.Host{Entry: host.entry.Unpack().(*istio.ServiceEntry), FixedIP: host.fixedIP})
	}
	for _, entry := range r.entries {
		s.Entries = append(s.Entries, entry.Unpack().(*istio.WorkloadEntry))
	}
	return s
}
