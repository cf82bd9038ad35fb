//go:build simulation

package simulation

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
)

// core is the sink without its I/O.
type core struct {
	*pipeline.Pipeline
	scheduler *writer
	output    output.Output
	// changeover is that output where the pod serves MCP.
	changeover *changeover.Output
}

// sinkPod drives a core as the receiver, the session and the writer do.
type sinkPod struct {
	*world
	// core is nil while the pod is down.
	core       *core
	assemblers map[string]*events.Assembler
	offset     time.Duration
	// These three are on the Lease.
	checkpoint  []byte
	waiting     string
	lastObjects lease.ObjectsState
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
			s.advanceChangeover()
			if !s.paused {
				c.scheduler.Tick(s.now())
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
	var checkpoint catalog.Checkpoint
	if s.checkpoint != nil {
		if err := json.Unmarshal(s.checkpoint, &checkpoint); err != nil {
			return nil, err
		}
	}
	snapshot := kubernetes.Snapshot{Objects: append(s.api.list(kubernetes.ServiceEntry), s.api.list(kubernetes.WorkloadEntry)...)}
	name := types.NamespacedName{Namespace: namespace, Name: "istio"}
	c := &core{scheduler: &writer{Scheduler: kubernetes.NewScheduler(name, snapshot.Objects)}}
	c.output = c.scheduler
	stored := snapshot.Stored(name)
	if s.served != nil {
		served, restored, err := mcp.Resume(s.served, stored, s.lastObjects)
		if err != nil {
			return nil, err
		}
		c.changeover = changeover.New(s.now(), served, c.scheduler, s.chosen, s.lastObjects)
		c.output = c.changeover
		stored = restored
	}
	if !s.paused {
		s.waiting = ""
	}
	stored, err := backlog.Apply(s.waiting, stored)
	if err != nil {
		return nil, err
	}
	if s.sabotage == noRestore {
		stored = output.Stored{}
	}
	c.output.SetPaused(s.paused)
	c.Pipeline = pipeline.New(s.now(), s.config(c), checkpoint, stored, c.output)
	c.SetPaused(s.now(), s.paused)
	if c.changeover != nil {
		c.changeover.Served.RemoveUnset()
	}
	for _, team := range teams {
		c.scheduler.Open(team)
	}
	return c, nil
}

func (s *sinkPod) config(c *core) pipeline.Config {
	config, err := pipeline.NewConfig(s.spec())
	if err != nil {
		panic(err) // The simulation writes the spec.
	}
	config = config.WithClaims(slices.Collect(maps.Values(s.claims)))
	if c.changeover != nil && !c.changeover.HasObjects() {
		return config
	}
	return config.ForKubernetes()
}

func (s *sinkPod) saveCheckpoint() {
	s.checkpoint, _ = json.Marshal(s.core.Checkpoint()) // Plain data always encodes.
	var waiting []string
	if s.paused {
		waiting = slices.Sorted(maps.Keys(s.core.output.Waiting()))
	}
	var err error
	s.waiting, _, err = backlog.Collect(waiting, s.core.Objects).Encode()
	if err != nil {
		s.fail(wellFormed, "saving the backlog: %v", err)
	}
	if s.core.changeover != nil {
		s.lastObjects = s.core.changeover.Objects()
	}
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
		if !s.core.output.Settled() && s.elapsed < deadline {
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

func (s *sinkPod) switchEndpoints() {
	s.inline = !s.inline
	s.note("endpoints switch", s.inline)
	s.reconfigure()
}

func (s *sinkPod) reconfigure() {
	s.drive(s.core, func() { s.core.Configure(s.now(), s.config(s.core)) })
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
	if c == nil || c.scheduler.paused {
		return
	}
	for {
		write, ok := c.scheduler.Next(s.now())
		if !ok {
			break
		}
		s.api.request(write, func(answer output.Object, err error) {
			s.drive(c, func() { c.scheduler.Done(s.now(), write, answer, err) })
		})
	}
	if at, ok := c.scheduler.NextAt(s.now()); ok {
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
