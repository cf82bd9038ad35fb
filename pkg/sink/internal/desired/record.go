package desired

import (
	"net/netip"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/packed"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// record is what is kept of a service between its updates.
type record struct {
	placed
	// unplaced means that it has had no update since it was restored. Its move then has all that is stored.
	unplaced       bool
	move           *move
	selectorChange *selectorChange
	// workloadEntries counts the entries that are objects too.
	workloadEntries    int
	instances          int
	facts              []clusterview.Fact
	unrouted           []translate.Verdict
	follows            []string
	waits, mayGoInline bool
	problems           []common.Problem
	skipped            int
	// denied are the hosts that it wants and can't have.
	denied  []string
	summary *Summary
}

// placed is a service's objects in one namespace, and the claim that put them there, if any.
type placed struct {
	namespace string
	claim     *sinks.ServiceClaim
	hosts     []packedHost
	entries   []packed.Object
}

type packedHost struct {
	entry   packed.Object
	fixedIP netip.Addr
}

func recordOf(s Service, namespace string, claim *sinks.ServiceClaim) record {
	r := record{
		placed: place(s.Service, namespace, claim), workloadEntries: len(s.WorkloadEntries()),
		instances: s.Instances(), facts: s.Facts, follows: s.Follows, waits: s.Waits, mayGoInline: s.MayGoInline, problems: s.Problems,
	}
	for _, verdict := range s.Verdicts {
		if verdict.Entry == nil {
			r.unrouted = append(r.unrouted, verdict)
		}
	}
	return r
}

func (r record) isEmpty() bool {
	return len(r.hosts)+len(r.entries)+len(r.unrouted)+len(r.problems)+len(r.follows) == 0 && r.claim == nil && r.move == nil
}

func place(s translate.Service, namespace string, claim *sinks.ServiceClaim) placed {
	p := placed{namespace: namespace, claim: claim, entries: make([]packed.Object, len(s.Entries))}
	for _, host := range s.Hosts {
		p.hosts = append(p.hosts, packedHost{packed.Pack(host.Entry), host.FixedIP})
	}
	for i, entry := range s.Entries {
		p.entries[i] = packed.Pack(entry)
	}
	return p
}

// objects gives what the next translation carries over from.
func (p placed) objects() (s translate.Service) {
	for _, host := range p.hosts {
		s.Hosts = append(s.Hosts, translate.Host{Entry: host.entry.Unpack().(*istio.ServiceEntry), FixedIP: host.fixedIP})
	}
	for _, entry := range p.entries {
		s.Entries = append(s.Entries, entry.Unpack().(*istio.WorkloadEntry))
	}
	return s
}
