package translate

import (
	"maps"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// request asks for a host. It gets one once a port is known for it, and keeps it while it goes on asking.
type request struct {
	host  string
	scope scope
	// port is the host's first, with what the settings say of it.
	port sinks.NamedPort
	// parent is the host on whose first port a tag's host answers too.
	parent  string
	hasPods bool
	// isOnlyInMesh means that no DNS answers the name, so that it can't be left to any.
	isOnlyInMesh bool
}

// scope says which of a backend's instances a host is for. The zero value is the main host's.
type scope struct{ tag, datacenter, port string }

func (s scope) covers(datacenter string, isSplit bool, hasTag func(string) bool) bool {
	switch {
	case s.datacenter != "" && s.datacenter != datacenter:
		return false
	case s.tag != "":
		return hasTag(s.tag)
	}
	return !isSplit || s.port != ""
}

// membersOf gives those that the scope covers. Where it has stored endpoints of its own, those stand for the others.
func (s scope) membersOf(b *backend, hasOwnEndpoints bool) []*member {
	return filter(b.members, func(m *member) bool {
		switch {
		case m.kept != nil && (hasOwnEndpoints || m.kept.scope != ""):
			return m.kept.scope == s.id()
		case s.port != "" && m.ports[s.port].number == 0:
			return false
		}
		return s.covers(m.datacenter, m.isSplit, m.hasTag)
	})
}

// skippedOf gives the instances that Consul's DNS answers the host's name with, but that have no members.
func (s scope) skippedOf(b *backend) []*outcome {
	return filter(b.outcomes, func(o *outcome) bool {
		isAnswered := o.registration.Health == events.Passing || o.registration.Health == events.Warning
		return o.isSkipped && isAnswered && s.port == "" && s.covers(o.datacenter, o.isSplit, o.registration.hasTag)
	})
}

// selector picks the scope's share of a backend's endpoints.
func (s scope) selector(b *backend) map[string]string {
	selector := map[string]string{labelBackend: b.id}
	switch {
	case s == scope{}:
		return b.mainSelector()
	case s.port != "":
		selector[labelPortPrefix+s.port] = present
	case s.tag != "":
		selector[tagLabel(s.tag)] = present
	default:
		maps.Copy(selector, b.mainSelector())
	}
	if s.datacenter != "" {
		selector[labelDatacenter] = s.datacenter
	}
	return selector
}

// mayHaveOwnEndpoints holds for the names that Consul's DNS answers with only some of the instances.
func (s scope) mayHaveOwnEndpoints() bool { return s.tag != "" || s.datacenter != "" }

// id is stored on the scope's own endpoints, so it must not change.
func (s scope) id() string { return objectName(s.tag+"-"+s.datacenter, s.tag, s.datacenter, s.port) }
