package watch

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// SelectionHash changes with the selection of services and of prepared queries. It leaves out Consul's address and
// datacenter, since a service that is missing there isn't left to Consul's DNS.
func SelectionHash(watches sources.Watches) string {
	s := newSelection(watches.Services)
	hash := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", s.include, s.exclude, s.tags, s.filter)))
	if watches.Queries == nil {
		return hash
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %q", hash, watches.Queries.Names)))
}

// selection is the services and instances that a source watches. Its zero value has all.
type selection struct {
	include, exclude []common.Glob
	tags             []string
	// filter is the expression that Consul applies.
	filter string
}

func newSelection(spec sources.ServiceWatch) selection {
	return selection{include: spec.Include, exclude: spec.Exclude, tags: spec.Tags, filter: strings.TrimSpace(spec.Filter)}
}

// hasService reports whether a listed service may have selected instances.
func (s selection) hasService(name string, listed consul.Listed) bool {
	return s.hasName(name) && s.hasTags(listed.Tags)
}

func (s selection) hasName(name string) bool {
	return allows(s.include, name) && !common.MatchesAny(s.exclude, name)
}

func (s selection) hasTags(tags []string) bool {
	for _, want := range s.tags {
		if !slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, strings.TrimSpace(want)) }) {
			return false
		}
	}
	return true
}

// keep deletes the instances that aren't selected, and those that are too big for an event, which it counts.
func (s selection) keep(all []events.Instance) (selected []events.Instance, oversized int) {
	selected = slices.DeleteFunc(all, func(instance events.Instance) bool {
		if !s.hasTags(instance.Tags) {
			return true
		}
		if !wire.Fits(instance) {
			oversized++
			return true
		}
		return false
	})
	return selected, oversized
}

// reading takes a service's instances, sorted by node.
func (s selection) reading(all []events.Instance) reading {
	r := reading{byNode: make(instancesByNode, len(all))}
	for i := range all {
		r.byNode[all[i].Node.Name] = nil
	}
	r.instances, r.oversized = s.keep(all)
	for i := range r.instances {
		// A node's instances stand together, so its row needs no copy of them.
		node := r.instances[i].Node.Name
		r.byNode[node] = r.instances[i-len(r.byNode[node]) : i+1 : i+1]
	}
	return r
}

// allows takes no globs for all names.
func allows(globs []common.Glob, name string) bool {
	return len(globs) == 0 || common.MatchesAny(globs, name)
}
