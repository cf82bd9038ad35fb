package watch

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Selection is the services and instances that a source watches.
type Selection struct {
	include, exclude []common.Glob
	tags             []string
	// Filter is the expression that Consul applies.
	Filter string
}

// Select reads a spec.
func Select(spec sources.ServiceWatch) Selection {
	return Selection{include: spec.Include, exclude: spec.Exclude, tags: spec.Tags, Filter: strings.TrimSpace(spec.Filter)}
}

// Hash changes with the selection. It leaves out Consul's address and datacenter,
// since a service that is missing there isn't left to Consul's DNS.
func (s Selection) Hash() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", s.include, s.exclude, s.tags, s.Filter)))
}

// HasService reports whether a listed service may have selected instances.
func (s Selection) HasService(name string, listed consul.Listed) bool {
	return s.hasName(name) && s.hasTags(listed.Tags)
}

func (s Selection) hasName(name string) bool {
	return allows(s.include, name) && !common.MatchesAny(s.exclude, name)
}

// Instances keeps the selected instances, and counts those that are too big for an event.
func (s Selection) Instances(all []events.Instance) (selected []events.Instance, oversized int) {
	selected = slices.DeleteFunc(all, func(instance events.Instance) bool {
		if !s.hasTags(instance.Tags) {
			return true
		}
		if !instance.Fits() {
			oversized++
			return true
		}
		return false
	})
	return selected, oversized
}

func (s Selection) hasTags(tags []string) bool {
	for _, want := range s.tags {
		if !slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, strings.TrimSpace(want)) }) {
			return false
		}
	}
	return true
}

// allows takes no globs for all names.
func allows(globs []common.Glob, name string) bool {
	return len(globs) == 0 || common.MatchesAny(globs, name)
}
