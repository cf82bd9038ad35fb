// Package pipeline is the sink's data path, without its I/O and its clock: an update goes into the catalog, each
// service that changed there into the desired state, and its objects to the output.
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

// Config is an IstioSink, checked and ready for use.
type Config struct {
	mapping *translate.Mapping
	removal sinks.Removal
	release string
	cluster *clusterview.View
}

// NewConfig fails for what the CRD's rules can't refuse.
func NewConfig(sink *sinks.IstioSink) (Config, error) {
	mapping, err := translate.NewMapping(sink)
	return Config{mapping: mapping, removal: sink.Spec.WithDefaults().Removal, release: sink.Annotations[sinks.ReleaseAnnotation], cluster: &clusterview.View{}}, err
}

// Equal reports whether two configs differ in nothing but the pause, so that a resume needn't wait for every service to be mapped again.
func (c Config) Equal(other Config) bool {
	return c.release == other.release && c.mapping.HasSameSpec(other.mapping)
}

// ForKubernetes gives the config that the sink would have with that output.
func (c Config) ForKubernetes() Config {
	c.mapping = c.mapping.WithOutput(sinks.OutputKubernetes)
	return c
}

// WithClaims gives the config with those of the claims that it admits.
func (c Config) WithClaims(claims []*sinks.ServiceClaim) Config {
	c.mapping, _ = c.mapping.WithClaims(claims) // The controller tells the others why not.
	return c
}

// InCluster gives the config with a view of the rest of the cluster.
func (c Config) InCluster(view *clusterview.View) Config {
	c.cluster = view
	return c
}

// Pipeline is one sink's state. It isn't safe for concurrent use.
type Pipeline struct {
	config  Config
	catalog *catalog.Catalog
	desired *desired.State
	output  output.Setter
	// unfinished holds the services whose update has begun. Between calls, those are the ones that a panic cut short.
	unfinished sets.Set[string]
	history    []history.Update
	unread     sets.Set[string]
}

// New starts from what an earlier leader stored, and gives all of that to the output.
func New(now time.Time, config Config, checkpoint catalog.Checkpoint, stored output.Stored, out output.Setter) *Pipeline {
	p := &Pipeline{catalog: catalog.New(checkpoint), desired: desired.New(config.mapping), output: out, unfinished: sets.New[string]()}
	p.setConfig(now, config)
	p.restore(stored)
	p.updateAll()
	return p
}

// Apply takes a whole update of a listed source, and reports whether it was still news.
func (p *Pipeline) Apply(now time.Time, source string, update events.Update, cause output.Cause) bool {
	outcome := p.catalog.Apply(now, source, update)
	if update.Service != nil && p.unfinished.Has(update.Service.Name) {
		outcome.Changed = append(outcome.Changed, update.Service.Name)
	}
	trigger := history.ByEvent
	if update.Listing != nil {
		trigger, outcome.Changed = history.ByListing, append(outcome.Changed, p.desired.Waiting()...)
	}
	p.update(p.desired.WithFollowers(outcome.Changed), trigger, cause)
	return !outcome.Stale
}

func (p *Pipeline) update(services []string, trigger history.Trigger, cause output.Cause) {
	p.unfinished.Insert(services...)
	for i := 0; i < len(services); i++ {
		name := services[i]
		service, affected := p.desired.Update(name, p.catalog)
		p.output.Set(name, service.Objects, cause)
		if update := history.Diff(p.config.mapping, name, service.Previous, service.Service, trigger); len(update.Changes)+len(update.Transitions) > 0 || update.HasEnded {
			p.history = append(p.history, update)
		}
		p.unfinished.Delete(name).Insert(affected...)
		services = append(services, affected...)
	}
}

// TakeHistory gives what has changed in the routing since the last call.
func (p *Pipeline) TakeHistory() (updates []history.Update) {
	updates, p.history = p.history, nil
	return updates
}

// Tick lets holds and grace periods run out, moves a service inline where Auto must, and takes the moves between
// namespaces a step further. Call it every second.
func (p *Pipeline) Tick(now time.Time) {
	p.update(p.desired.WithFollowers(p.catalog.Tick(now)), history.ByTimer, output.Cause{})
	p.update(p.desired.Shed(), history.ByTimer, output.Cause{})
	p.update(p.desired.AdvanceMoves(p.catalog, p.output.IsWritten, p.unread), history.ByClaim, output.Cause{})
	p.update(p.desired.EndSelectorChanges(p.output.IsWritten), history.BySettings, output.Cause{})
}

// SetPaused stops or starts the clocks of holds and grace periods. A new pipeline needs it before its first Tick.
func (p *Pipeline) SetPaused(now time.Time, paused bool) { p.catalog.SetPaused(now, paused) }

// SetForeign takes changes of other people's ServiceEntries, which may free or take a host.
func (p *Pipeline) SetForeign(entries []output.Foreign) {
	for _, entry := range entries {
		p.update(p.desired.SetForeign(entry), history.ByOtherEntry, output.Cause{})
	}
}

// SetCluster takes a new view of the rest of the cluster, and updates only the services that the change concerns.
func (p *Pipeline) SetCluster(view *clusterview.View) {
	p.config = p.config.InCluster(view)
	p.update(p.desired.SetCluster(view), history.ByCluster, output.Cause{})
}

// Configure applies a changed IstioSink to every service.
func (p *Pipeline) Configure(now time.Time, config Config) {
	p.setConfig(now, config)
	p.updateAll()
}

func (p *Pipeline) setConfig(now time.Time, config Config) {
	p.config = config
	p.catalog.Configure(now, config.mapping.Sources, config.removal, config.release)
	p.desired.Configure(config.mapping)
	p.desired.SetCluster(config.cluster) // Every service is updated next.
}

func (p *Pipeline) updateAll() {
	services := sets.KeySet(p.config.mapping.Claims()).Insert(p.config.mapping.PodServices()...).Insert(p.catalog.Services()...).Insert(p.desired.Services()...)
	p.update(sets.List(services), history.BySettings, output.Cause{})
}

// Lists reports whether the source is one to obey.
func (p *Pipeline) Lists(source string) bool { return p.catalog.Lists(source) }

// Missing tells what the desired state lacks to be complete.
func (p *Pipeline) Missing() catalog.Missing {
	missing := p.catalog.Missing()
	missing.Services = slices.DeleteFunc(missing.Services, p.config.mapping.Excludes)
	return missing
}

// Objects gives those that a service should have.
func (p *Pipeline) Objects(service string) []output.Object { return p.desired.Objects(service) }

// Checkpoint gives what to keep across a restart, beside the objects.
func (p *Pipeline) Checkpoint() catalog.Checkpoint { return p.catalog.Checkpoint() }

// Status is a count of what a pipeline holds.
type Status struct {
	// Services have a host. Instances are routed to, and Skipped are not, for a fault in their registration.
	Services, Instances, Skipped int
	Problems                     []common.Problem
	Sources                      []catalog.Source
}

// Status counts.
func (p *Pipeline) Status(now time.Time) Status {
	status := Status{Skipped: p.desired.Skipped(), Sources: p.catalog.Sources(now)}
	status.Services, status.Instances, status.Problems = p.desired.Totals()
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
