//go:build simulation

package simulation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes/queuetest"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/restore"
)

// core is the sink without its I/O.
type core struct {
	*pipeline.Pipeline
	scheduler *writer
	output    output.Output
}

// sinkPod drives a core as the receiver, the session and the writer do.
type sinkPod struct {
	*world
	// core is nil while the pod is down.
	core       *core
	assemblers map[string]*events.Assembler
	offset     time.Duration
	// lease has the annotations of the sink's Lease.
	lease map[string]string
	// served is nil until the sink first serves MCP.
	served    *mcp.Store
	alarm     alarm
	restamped events.Sequence
	// draining means that it is handing over, and held are the events that wait for its successor.
	draining bool
	held     []func()

	// These are of its spec and its claims.
	inline, paused  bool
	chosen, retired sinks.Output
	claims          map[string]*sinks.ServiceClaim
}

func (s *sinkPod) now() time.Time { return epoch.Add(s.elapsed + s.offset) }

func (s *sinkPod) spec() *sinks.IstioSink {
	sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: namespace}}
	sink.Spec.Removal = sinks.Removal{
		GracePeriod: &metav1.Duration{Duration: gracePeriod}, HoldTimeout: &metav1.Duration{Duration: holdTimeout},
	}
	sink.Spec.Paused = s.paused
	sink.Spec.Output = s.chosen
	sink.Spec.RetiredOutput = s.retired
	for _, team := range teams {
		sink.Spec.Delegations = append(sink.Spec.Delegations, sinks.Delegation{Namespace: team, Services: []common.Glob{"*"}})
	}
	sink.Spec.Endpoints = "WorkloadEntries"
	if s.chosen != "" {
		sink.Spec.Endpoints = "Auto"
	}
	if s.inline {
		sink.Spec.Endpoints = "Inline"
	}
	if s.holds {
		sink.Spec.Removal.HoldMinServices = 2
	}
	for _, dc := range s.datacenters {
		sink.Spec.Sources = append(sink.Spec.Sources, sinks.Source{Name: common.ObjectName(dc.name)})
	}
	return sink
}

func (s *sinkPod) start() {
	s.offset, s.assemblers = s.skew(sinkSkew), map[string]*events.Assembler{}
	for _, dc := range s.datacenters {
		s.assemblers[dc.name] = &events.Assembler{}
	}
	c, err := s.restore()
	if err != nil {
		s.fail(wellFormed, "starting the sink: %v", err)
		return
	}
	s.core = c
	s.api.watchAnew()
	s.every(time.Second, func() bool {
		return s.drive(c, func() {
			c.Tick(s.now())
			if c.output.Advance(s.spec().Spec, &clusterview.View{}) {
				s.note("objects " + string(c.output.Status().MCP.Objects))
				c.Configure(s.now(), s.config())
			}
			if c.output.Status().Pending == 0 && s.api.isWatchCurrent() {
				s.judge.noteSettled()
			}
		})
	})
	s.every(leaseRenewal, func() bool { return s.drive(c, s.saveCheckpoint) })
	s.writeDue()
	held := s.held
	s.held = nil
	for _, deliver := range held {
		deliver()
	}
}

func (s *sinkPod) restore() (*core, error) {
	notes, err := restore.ReadNotes(s.lease)
	if err != nil {
		return nil, err
	}
	var listings []output.Listing
	for _, in := range append([]string{namespace}, teams...) {
		objects := append(s.api.list(output.ServiceEntry), s.api.list(output.WorkloadEntry)...)
		objects = slices.DeleteFunc(objects, func(object output.Object) bool { return object.GetNamespace() != in })
		listings = append(listings, output.Listing{Namespace: in, Objects: objects})
	}
	name := types.NamespacedName{Namespace: namespace, Name: "istio"}
	memory := restore.Memory{Notes: notes, InCluster: output.StoredIn(name, listings...), Clients: s.istiods}
	if s.served != nil {
		memory.Served = s.served.Served()
	}
	if s.sabotage == noRestore {
		memory.InCluster = output.Stored{}
	}
	w := &writer{queue: queuetest.New(s.now)}
	w.Scheduler = kubernetes.NewScheduler(name, listings, s.now, w.queue.Wrap)
	restored, err := memory.Restore(context.Background(), restore.Start{
		Now: s.now, Config: s.config(), Spec: s.spec().Spec, NewWriter: func() changeover.Writer { return w },
	})
	return &core{Pipeline: restored.Pipeline, scheduler: w, output: restored.Output}, err
}

func (s *sinkPod) istiods(time.Time) []lease.Istiod {
	if !s.judge.followsMCP() {
		return nil
	}
	return []lease.Istiod{{State: lease.IstiodSynced}}
}

func (s *sinkPod) config() pipeline.Config {
	config, err := pipeline.NewConfig(s.spec())
	if err != nil {
		panic(err) // The simulation writes the spec.
	}
	return config.WithClaims(slices.Collect(maps.Values(s.claims)), nil)
}

func (s *sinkPod) saveCheckpoint() {
	var waiting []string
	if s.paused {
		waiting = slices.Sorted(maps.Keys(s.core.output.Waiting()))
	}
	encoded, _, err := backlog.Collect(waiting, s.core.Objects).Encode()
	if err != nil {
		s.fail(wellFormed, "saving the backlog: %v", err)
	}
	s.lease = restore.Notes{Checkpoint: s.core.Checkpoint(), Backlog: encoded}.Annotations(lease.Report{MCP: s.core.output.Status().MCP})
	s.judge.noteCheckpoint()
	for _, source := range s.core.Status(s.now()).Sources {
		if source.HeldRemovals > 0 {
			s.note("holding", source.Name, source.HeldRemovals)
		}
	}
}

func (s *sinkPod) stop(crash bool) {
	if !crash {
		s.saveCheckpoint()
	}
	s.judge.noteSinkStopped()
	s.core = nil
}

// restart leaves time for the writes under way to land, as the wait for the Lease does.
func (s *sinkPod) restart() {
	if s.core != nil && !s.draining && s.faultsEnd-s.elapsed > slowestWrite {
		crash := s.chance(0.7)
		s.note("sink restart", crash)
		s.stop(crash)
		s.after(slowestWrite+s.spell()/4, s.start)
	}
}

// handOver lets the pod write what it has, and then starts its successor at once. No event is refused meanwhile.
func (s *sinkPod) handOver(then func()) {
	if s.core == nil || s.draining {
		s.after(time.Second, func() { s.handOver(then) })
		return
	}
	s.note("sink handover")
	s.draining = true
	deadline := s.elapsed + lease.WindDown
	s.every(20*time.Millisecond, func() bool {
		if !s.isDrained() && s.elapsed < deadline {
			return true
		}
		s.stop(false)
		s.after(slowestWrite, func() {
			s.draining = false
			then()
			s.start()
		})
		return false
	})
}

func (s *sinkPod) isDrained() bool {
	return s.core.scheduler.IsSettled() && (s.paused || s.core.output.Status().Pending == s.core.scheduler.Status().Pending)
}

func (s *sinkPod) switchEndpoints() {
	s.inline = !s.inline
	s.note("endpoints switch", s.inline)
	s.reconfigure()
}

func (s *sinkPod) reconfigure() {
	s.drive(s.core, func() {
		if s.core.output.Advance(s.spec().Spec, &clusterview.View{}) {
			s.note("objects " + string(s.core.output.Status().MCP.Objects))
		}
		s.core.Configure(s.now(), s.config())
	})
}

// drive changes a core and starts its writes, unless that core has been stopped.
func (s *sinkPod) drive(c *core, change func()) (running bool) {
	if c == nil || c != s.core {
		return false
	}
	change()
	s.judge.checkServed()
	s.writeDue()
	return true
}

func (s *sinkPod) writeDue() {
	c := s.core
	if c == nil {
		return
	}
	for c.scheduler.queue.IsReady() {
		wait, isPaused := c.scheduler.Opens()
		if isPaused {
			return
		}
		if wait > 0 {
			s.setAlarm(&s.alarm, wait, s.writeDue)
			return
		}
		service, _ := c.scheduler.queue.Take()
		for _, write := range c.scheduler.Begin(service) {
			s.api.request(write, func(answer output.Object, err error) {
				s.drive(c, func() { c.scheduler.Done(write, answer, err) })
			})
		}
	}
	if at, ok := c.scheduler.queue.NextDue(); ok {
		s.setAlarm(&s.alarm, at.Sub(s.now()), s.writeDue)
	}
}

func (s *sinkPod) receive(from *datacenter, e *event.Event) {
	if s.draining {
		s.held = append(s.held, func() { s.receive(from, e) })
		return
	}
	s.drive(s.core, func() {
		if update, ok := s.check(from, e); ok {
			s.apply(from, update)
		}
	})
}

func (s *sinkPod) check(from *datacenter, e *event.Event) (whole events.Update, ok bool) {
	update, err := events.Decode(e)
	if verified := from.keys().Verify(e); err != nil || !verified || len(e.Data()) > events.MaxDataBytes {
		s.fail(wellFormed, "event %s of %d bytes: verified %t, error %v", e.ID(), len(e.Data()), verified, err)
		return whole, false
	}
	if catalog.CheckTime(s.now(), update.Sequence) != nil {
		s.note("expired", e.ID())
		return whole, false
	}
	whole, ok, err = s.assemblers[from.name].Add(s.now(), update, len(e.Data()))
	if err != nil {
		s.fail(wellFormed, "joining parts: %v", err)
	}
	if ok && update.Part().Count > 1 {
		s.note("parts joined", e.ID())
	}
	return whole, ok
}

func (s *sinkPod) apply(from *datacenter, update events.Update) {
	given := update
	if s.sabotage == noOrdering {
		s.restamped = s.restamped.Next(s.now())
		given.Sequence = s.restamped
	}
	about := "listing"
	if update.Service != nil {
		about = update.Service.Name
	}
	if s.core.Apply(s.now(), from.source(), given, output.Cause{}) {
		s.note("applied", from.name, about, update.Sequence)
		s.judge.noteObeyed(from, update)
	} else {
		s.note("stale", from.name, about, update.Sequence)
	}
}
