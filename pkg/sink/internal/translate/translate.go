// Package translate turns one Consul service into Istio objects. It is pure, and has four steps:
//
//   - decode reads the objects that the service had into a memory.
//   - resolve turns its instances into members, each with one address that a proxy can use.
//   - build makes a plan of hosts and endpoints. A reading says which members get a host's traffic, and on which port.
//   - encode turns the plan into objects.
//
// Only decode, memory, encode and format know how anything is stored. The result depends on what Consul and the cluster
// have now, and on the ports that were handed out before. It never depends on the order in which instances arrived.
// It knows no output: Forms says which forms of endpoints it may use.
package translate

import (
	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Catalog is what the sources say of all services.
type Catalog interface {
	// Views gives what each source says of a service, in the order that they are listed.
	Views(service string) []catalog.View
	// Awaits reports whether some source may have a service that it hasn't told of yet.
	Awaits(service string) bool
	// Size counts the services of all sources, those too that are yet to be heard of.
	Size() int
}

// Input is all that a service's objects depend on.
type Input struct {
	Name    string
	Mapping *Mapping
	// Claim is the one that the objects are made under, if any.
	Claim   *sinks.ServiceClaim
	Catalog Catalog
	Cluster *clusterview.View
	// Hostnames is nil where none is looked up.
	Hostnames Hostnames
	Forms     Forms
	// Previous has the ports that were handed out, and the endpoints of the sources that are yet to be heard.
	Previous Service
}

// Forms says which forms of endpoints are open to a service. The zero value allows entries, and limits lists.
type Forms struct {
	// NoRoomForEntries makes Auto mean inline.
	NoRoomForEntries bool
	// AnyListFits means that a list may be of any size, and may have an address twice or a pod in ambient mode.
	AnyListFits bool
}

// Resolved is a service whose instances have become members.
type Resolved struct {
	subject  *subject
	backends []*backend
}

// Resolve decodes what the service had, and resolves its instances. What is skipped or rewritten, here and in Build,
// goes to the log.
func Resolve(in Input, log *problem.Log) Resolved {
	s := newSubject(in, decode(in.Previous), log)
	return Resolved{subject: s, backends: resolve(s)}
}

// Build gives the service's objects.
func Build(r Resolved) Service {
	return encode(r.subject, build(r.subject, r.backends))
}
