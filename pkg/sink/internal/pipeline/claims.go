package pipeline

import (
	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/desired"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/history"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// SetClaims replaces the claims, and restores what a namespace has that has only just become readable. It updates only
// the services that this concerns, so that a team's edits don't hold up a big catalog.
func (p *Pipeline) SetClaims(claims []*sinks.ServiceClaim, found output.Stored) {
	before := p.Claims()
	p.config = p.config.WithClaims(claims)
	p.desired.Configure(p.config.mapping)
	after, affected := p.Claims(), sets.New(p.restore(found)...)

	// One claim's podSelector decides which labels the others in its namespace may have.
	neighbours := sets.New[string]()
	for service := range sets.KeySet(before).Union(sets.KeySet(after)) {
		was, is := before[service], after[service]
		if was != nil && is != nil && was.UID == is.UID && was.Generation == is.Generation {
			continue
		}
		affected.Insert(service)
		for _, claim := range []*sinks.ServiceClaim{was, is} {
			if claim != nil && len(claim.Spec.PodSelector) > 0 {
				neighbours.Insert(claim.Namespace)
			}
		}
	}
	for service, claim := range after {
		if neighbours.Has(claim.Namespace) {
			affected.Insert(service)
		}
	}
	if neighbours.Has(p.config.mapping.Namespace) {
		affected.Insert(p.desired.Services()...)
	}
	p.update(sets.List(affected), history.ByClaim, output.Cause{})
}

// Claims gives those that are in force, by service.
func (p *Pipeline) Claims() map[string]*sinks.ServiceClaim { return p.config.mapping.Claims() }

// Summary tells how a claimed service is doing.
func (p *Pipeline) Summary(service string) desired.Summary { return p.desired.Summary(service) }

// Uses reports whether some service has objects in a namespace, or is claimed by it.
func (p *Pipeline) Uses(namespace string) bool { return p.desired.Uses(namespace) }

// SetUnread names the namespaces that may have claims which can't be read.
func (p *Pipeline) SetUnread(namespaces sets.Set[string]) { p.unread = namespaces }

// Forget takes a namespace that is no longer watched.
func (p *Pipeline) Forget(namespace string) {
	p.update(p.desired.ForgetForeign(namespace), history.ByOtherEntry, output.Cause{})
}
