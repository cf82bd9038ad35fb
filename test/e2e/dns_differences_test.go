package e2e

import (
	"cmp"
	"slices"
	"strings"
)

// differences are all the ways in which the mesh means to answer otherwise than Consul's DNS. The manual lists them.
// Each turns what Consul said into what the mesh must say.
var differences = map[string]func(*fixture, question, *expectation){
	"a name that can't be a host gets none": func(_ *fixture, q question, want *expectation) {
		if strings.Contains(q.name, "_") {
			want.addresses = nil
		}
	},
	"an instance with no port waits for the setting": func(_ *fixture, q question, want *expectation) {
		if q.service.shape == noPort {
			want.addresses = nil
		}
	},
	"all names in addresses are followed, where Consul follows one at most": func(f *fixture, q question, want *expectation) {
		if serving := q.service.serving(q.tag); len(serving) > 1 && q.service.namesOthers() && !strings.Contains(q.tag, "_") {
			for _, p := range serving {
				if address := strings.TrimSuffix(strings.ToLower(p.Address), "."); strings.HasSuffix(address, ".consul") {
					want.addresses = append(want.addresses, f.resolve(address).Addresses...)
				}
			}
		}
	},
	"a service's own name means the node under a tag too, where Consul gives all nodes": func(_ *fixture, q question, want *expectation) {
		if q.service.shape == ownName && q.tag != "" {
			want.addresses = slices.DeleteFunc(want.addresses, func(address string) bool {
				return !slices.ContainsFunc(q.service.serving(q.tag), func(p placed) bool { return p.NodeAddress == address })
			})
		}
	},
	"a service with a dot may have its name while that is no tag's": func(_ *fixture, q question, want *expectation) {
		if q.dotted != nil && len(q.service.tagged(q.tag)) == 0 {
			for _, p := range q.dotted.serving("") {
				want.orElse = append(want.orElse, cmp.Or(p.Address, p.NodeAddress))
			}
		}
	},
	"a port that a service moves from or to reaches each instance on its own port": func(_ *fixture, q question, want *expectation) {
		want.translated = want.translated || q.service.shape == movingPort
	},
	"a machine that fails or lacks an interface is left out while others have them all": func(_ *fixture, q question, want *expectation) {
		want.isSubset = q.service.shape == withRoles && len(want.addresses) > 0
	},
	"a name with only some of a machine's interfaces leads to those, on each of its ports": func(_ *fixture, q question, want *expectation) {
		want.translated = want.translated || q.service.shape == withRoles && (q.tag != "" || strings.Contains(q.name, ".query"))
	},
	"dynamic ports give one port, which reaches each instance on its own": func(_ *fixture, q question, want *expectation) {
		if q.service.shape == dynamicPorts {
			want.ports, want.translated = nil, true
		}
	},
}

func (s *randomService) namesOthers() bool { return s.shape == nodeNames || s.shape == serviceNames }
