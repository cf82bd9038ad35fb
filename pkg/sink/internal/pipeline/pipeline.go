// Package pipeline is the sink's data path, without its I/O and its clock. It restores, and then for each service that
// changes it resolves, builds, steps and writes.
package pipeline

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/desired"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/history"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Pipeline is one sink's state. It isn't safe for concurrent use.
type Pipeline struct {
	config  Config
	catalog *catalog.Catalog
	desired *desired.State
	output  output.Target
	// unfinished holds the services whose update has begun. Between calls, those are the ones that a panic cut short.
	unfinished sets.Set[string]
	history    []history.Update
	// unmatched are the problems of the rules and claims that match no service, as of the last listing or edit.
	unmatched []common.Problem
}

// Restore starts from what an earlier leader stored, and gives all of that to the output.
func Restore(now time.Time, config Config, checkpoint catalog.Checkpoint, stored output.Stored, out output.Target) *Pipeline {
	p := &Pipeline{
		catalog:    catalog.New(checkpoint),
		desired:    desired.New(desired.Environment{}),
		output:     out,
		unfinished: sets.New[string](),
	}
	p.setConfig(now, config)
	p.restore(stored)
	p.updateAll()
	return p
}

// update is the sink's work. Whatever changes, an event, a timer, a claim or the spec, ends here with the services that
// it concerns.
func (p *Pipeline) update(changed []string, trigger history.Trigger, cause output.Cause) {
	p.unfinished.Insert(changed...)
	for i := 0; i < len(changed); i++ {
		name := changed[i]
		var log problem.Log
		input := p.desired.Input(name, p.catalog)

		resolved := translate.Resolve(input, &log)
		built := translate.Build(resolved)
		service, affected := p.desired.Settle(input, built, &log)
		p.output.Set(name, service.Wanted, cause) // It steps and writes, each time from what is written by then.

		p.noteHistory(history.Diff(p.config.mapping, name, input.Previous, service.Service, trigger))
		p.unfinished.Delete(name).Insert(affected...)
		changed = append(changed, affected...)
	}
}

func (p *Pipeline) updateAll() {
	mapping := p.config.mapping
	services := sets.KeySet(mapping.Claims())
	services.Insert(mapping.PodServices()...)
	services.Insert(p.catalog.Services()...)
	services.Insert(p.desired.Services()...)
	p.update(sets.List(services), history.BySettings, output.Cause{})
}

// restore makes stored objects the desired ones, until their sources send each service again.
func (p *Pipeline) restore(stored output.Stored) (affected []string) {
	return p.desired.Restore(stored, func(service string, objects translate.Service) {
		for _, host := range objects.Hosts {
			for _, source := range translate.Sources(host.Entry) {
				p.catalog.Restore(source, service, false)
			}
		}
		for _, entry := range objects.Entries {
			for _, source := range translate.Sources(entry) {
				p.catalog.Restore(source, service, true)
			}
		}
	})
}

// Apply takes a whole update of a listed source, and reports whether it was still news.
func (p *Pipeline) Apply(now time.Time, source string, update events.Update, cause output.Cause) bool {
	outcome := p.catalog.Apply(now, source, update)
	changed := outcome.Changed
	if update.Service != nil && p.unfinished.Has(update.Service.Name) {
		changed = append(changed, update.Service.Name)
	}
	trigger := history.ByEvent
	if update.Listing != nil {
		trigger = history.ByListing
		changed = append(changed, p.desired.Waiting()...)
	}
	p.update(p.desired.WithFollowers(changed), trigger, cause)
	p.noteUnmatched(update)
	p.noteCompleteness()
	return !outcome.Stale
}

// Tick lets holds and grace periods run out, moves a service inline where Auto must, and ends the moves between
// namespaces that are over. Call it every second.
func (p *Pipeline) Tick(now time.Time) {
	p.update(p.desired.WithFollowers(p.catalog.Tick(now)), history.ByTimer, output.Cause{})
	p.update(p.desired.Shed(), history.ByTimer, output.Cause{})
	p.update(p.desired.ReviewMoves(p.catalog, p.output.Holds), history.ByClaim, output.Cause{})
	p.noteCompleteness()
}

func (p *Pipeline) noteCompleteness() {
	if !p.output.AwaitsCatalog() {
		return
	}
	missing := p.catalog.Missing()
	isNeeded := func(service string) bool { return !p.config.mapping.Excludes(service) }
	if len(missing.Listings) == 0 && !slices.ContainsFunc(missing.Services, isNeeded) {
		p.output.MarkComplete()
	}
}

// Configure applies a changed IstioSink, or a change in what the output can take, to every service.
func (p *Pipeline) Configure(now time.Time, config Config) {
	p.setConfig(now, config)
	p.updateAll()
	p.findUnmatched()
}

// noteUnmatched looks again only after an event that can change the outcome, since a look goes through the whole catalog.
func (p *Pipeline) noteUnmatched(update events.Update) {
	isNamed := func(unmatched common.Problem) bool {
		return common.Glob(unmatched.Service).Matches(update.Service.Name)
	}
	if update.Service == nil || slices.ContainsFunc(p.unmatched, isNamed) {
		p.findUnmatched()
	}
}

func (p *Pipeline) findUnmatched() {
	p.unmatched = nil
	if services, isWhole := p.catalog.Known(); isWhole {
		p.unmatched = translate.Unmatched(p.config.mapping, services)
	}
}

func (p *Pipeline) setConfig(now time.Time, config Config) {
	p.config = config
	p.catalog.Configure(now, config.mapping.Sources, config.removal, config.release)
	p.desired.Environment = desired.Environment{
		Mapping:     config.mapping,
		Cluster:     config.cluster,
		Hostnames:   p.desired.Hostnames,
		Unread:      config.unread,
		AnyListFits: !p.output.LimitsLists(),
	}
}

// SetClaims replaces the claims, and restores what a namespace has that has only just become readable. It updates only
// the services that this concerns, so that a team's edits don't hold up a big catalog.
func (p *Pipeline) SetClaims(claims []*sinks.ServiceClaim, unread sets.Set[string], found output.Stored) {
	before := p.Claims()
	p.config = p.config.WithClaims(claims, unread)
	p.desired.Mapping = p.config.mapping
	p.desired.Unread = p.config.unread
	after := p.Claims()
	affected := sets.New(p.restore(found)...)

	// One claim's podSelector decides which labels the others in its namespace may have.
	neighbours := sets.New[string]()
	for service := range sets.KeySet(before).Union(sets.KeySet(after)) {
		was := before[service]
		is := after[service]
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
	if affected.Len() > 0 {
		p.findUnmatched()
	}
}

// SetPaused stops or starts the clocks of holds and grace periods. A new pipeline needs it before its first Tick.
func (p *Pipeline) SetPaused(now time.Time, paused bool) { p.catalog.SetPaused(now, paused) }

// SetForeign takes changes of other people's ServiceEntries, which may free or take a host.
func (p *Pipeline) SetForeign(entries []output.Foreign) {
	for _, entry := range entries {
		p.update(p.desired.SetForeign(entry), history.ByOtherEntry, output.Cause{})
	}
}

// Forget takes a namespace that is no longer watched.
func (p *Pipeline) Forget(namespace string) {
	p.update(p.desired.ForgetForeign(namespace), history.ByOtherEntry, output.Cause{})
}

// SetCluster takes a new view of the rest of the cluster, and updates only the services that the change concerns.
func (p *Pipeline) SetCluster(view *clusterview.View) {
	p.config = p.config.InCluster(view)
	p.update(p.desired.SetCluster(view), history.ByCluster, output.Cause{})
}

// UseHostnames has look-ups count from now on. It goes before the first event, since stored endpoints need none.
func (p *Pipeline) UseHostnames(hostnames translate.Hostnames) { p.desired.Hostnames = hostnames }

// HostnamesInUse gives those whose look-up some service depends on.
func (p *Pipeline) HostnamesInUse() sets.Set[translate.MachineName] {
	return p.desired.HostnamesInUse()
}

// HostnamesChanged takes those that resolve otherwise than before.
func (p *Pipeline) HostnamesChanged(names sets.Set[translate.MachineName]) {
	p.update(p.desired.WithHostnames(names), history.ByCluster, output.Cause{})
}

func (p *Pipeline) noteHistory(update history.Update) {
	if len(update.Changes)+len(update.Transitions) > 0 || update.HasEnded {
		p.history = append(p.history, update)
	}
}

// TakeHistory gives what has changed in the routing since the last call.
func (p *Pipeline) TakeHistory() []history.Update {
	updates := p.history
	p.history = nil
	return updates
}

// Lists reports whether the source is one to obey.
func (p *Pipeline) Lists(source string) bool { return p.catalog.Lists(source) }

// Claims gives those that are in force, by service.
func (p *Pipeline) Claims() map[string]*sinks.ServiceClaim { return p.config.mapping.Claims() }

// JudgeMatches gives the verdicts on delegations' matches that differ from those in the sink's status.
func (p *Pipeline) JudgeMatches(sink *sinks.IstioSink) []sinks.MatchedService {
	return translate.DelegationsOf(sink).Judge(p.catalog, func(service string) clusterview.PodIndex {
		claim := p.Claims()[service]
		if claim == nil {
			return nil
		}
		return clusterview.NewPodIndex(claim.Namespace, p.config.cluster.Pods[clusterview.NewPodSelector(claim.Namespace, claim.Spec.PodSelector).String()])
	})
}

// Summary tells how a claimed service is doing.
func (p *Pipeline) Summary(service string) desired.Summary { return p.desired.Summary(service) }

// Uses reports whether some service has objects in a namespace, or is claimed by it.
func (p *Pipeline) Uses(namespace string) bool { return p.desired.Uses(namespace) }

// Missing tells what the desired state lacks to be complete.
func (p *Pipeline) Missing() catalog.Missing {
	missing := p.catalog.Missing()
	missing.Services = slices.DeleteFunc(missing.Services, p.config.mapping.Excludes)
	return missing
}

// Objects gives those that a service should have.
func (p *Pipeline) Objects(service string) (objects []output.Object) {
	for _, object := range p.desired.Wanted(service).All() {
		objects = append(objects, object.Unpack())
	}
	return objects
}

// Checkpoint gives what to keep across a restart, beside the objects.
func (p *Pipeline) Checkpoint() catalog.Checkpoint { return p.catalog.Checkpoint() }

// Status is a count of what a pipeline holds.
type Status struct {
	desired.Totals
	Sources []catalog.Source
}

// Status counts.
func (p *Pipeline) Status(now time.Time) Status {
	status := Status{Totals: p.desired.Totals(), Sources: p.catalog.Sources(now)}
	status.Problems = append(status.Problems, p.unmatched...)
	for service := range p.unfinished {
		status.Problems = append(status.Problems, problem.New(service, problem.WriteFailed, "the sink failed to process the service's last change: see the sink's log for the cause"))
	}
	for _, source := range status.Sources {
		for _, service := range source.Overdue {
			if !p.config.mapping.Excludes(service) {
				status.Problems = append(status.Problems, problem.New(service, problem.Overdue,
					"ConsulSource "+source.Name+" lists the service, but its events don't arrive: check that source's status.problems, the Trigger's filter and any limit on event size"))
			}
		}
	}
	return status
}
