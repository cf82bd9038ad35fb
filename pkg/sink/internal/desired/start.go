package desired

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// start gathers what a restored service's first translation starts from. It has several copies halfway through a move.
type start struct {
	copies []placement
	// taken names the hosts that another service has.
	taken []string
}

func (s *start) add(copied placement, taken []string) {
	s.copies = append(s.copies, copied)
	s.taken = append(s.taken, taken...)
}

// merge takes each host from the best copy that has it, with the entries that it routes there.
func (s *start) merge(home string) placement {
	if len(s.copies) == 1 && len(s.taken) == 0 {
		return s.copies[0]
	}
	slices.SortStableFunc(s.copies, func(a, b placement) int { return cmp.Compare(precedence(a, home), precedence(b, home)) })
	var merged translate.Service
	names := sets.New[string]()
	for i, packed := range s.copies {
		copied := packed.unpack()
		hosts := slices.DeleteFunc(copied.Hosts, func(host translate.Host) bool {
			return slices.Contains(s.taken, host.Name()) || merged.Host(host.Name()) != nil
		})
		merged.Hosts = append(merged.Hosts, hosts...)
		for _, entry := range copied.Entries {
			isRouted := slices.ContainsFunc(hosts, func(host translate.Host) bool { return host.Routes(entry) })
			if !names.Has(entry.Name) && (i == 0 || isRouted) {
				names.Insert(entry.Name)
				merged.Entries = append(merged.Entries, entry)
			}
		}
	}
	return place(merged, home, nil)
}

// precedence puts first what callers are given, and of that what is in the home, so that no copy is set back.
func precedence(copied placement, home string) int {
	isOffered := slices.ContainsFunc(copied.hosts, func(host *output.Packed) bool { return !host.Unexported })
	switch {
	case isOffered && copied.namespace == home:
		return 0
	case isOffered:
		return 1
	case copied.hasHosts():
		return 2
	}
	return 3
}
