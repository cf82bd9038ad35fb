package desired

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// standIn is a service's hosts, with their endpoints, in a namespace that it is leaving.
type standIn struct {
	placement
	// found is what was restored from a team's namespace. The claim that it was made under is unknown, so it can't be
	// translated again. It follows the instances that it has, and gains none.
	found *placement
	// untrusted means that it was found in a namespace that the service isn't delegated to.
	untrusted bool
	stays     bool
}

// follow brings it up to date with the service, whose objects in its home are given. It gains no host, and each that it
// has keeps its address.
func (s standIn) follow(home translate.Service, isHeardOf bool, translateAgain func(placement) translate.Service) standIn {
	if s.found != nil {
		if isHeardOf && len(home.Hosts) > 0 {
			s.placement = place(s.found.unpack().Within(home), s.namespace, s.claim)
		}
		return s
	}
	before := s.unpack()
	after := translateAgain(s.placement)
	after.Hosts = slices.DeleteFunc(after.Hosts, func(host translate.Host) bool { return before.Host(host.Name()) == nil })
	for _, host := range after.Hosts {
		if spec := &host.Entry.Spec; len(spec.Addresses) == 0 {
			spec.Addresses = before.Host(host.Name()).Entry.Spec.Addresses
		}
	}
	s.placement = place(after, s.namespace, s.claim)
	return s
}
