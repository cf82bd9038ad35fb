//go:build simulation

package simulation

import (
	"encoding/json"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
)

// core is the sink without its I/O.
type core struct {
	*pipeline.Pipeline
	scheduler *kubernetes.Scheduler
}

// sinkPod drives a core as the receiver, the session and the writer do.
type sinkPod struct {
	*world
	// core is nil while the pod is down.
	core       *core
	assemblers map[string]*events.Assembler
	offset     time.Duration
	checkpoint []byte // on the Lease
	alarm      alarm
	restamped  events.Sequence
	inline     bool
}

func (s *sinkPod) now() time.Time { return epoch.Add(s.elapsed + s.offset) }

func (s *sinkPod) spec() *sinks.IstioSink {
	sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: namespace}}
	sink.Spec.Removal = sinks.Removal{
		GracePeriod: &metav1.Duration{Duration: gracePeriod}, HoldTimeout: &metav1.Duration{Duration: holdTimeout},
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
			c.scheduler.Tick(s.now())
			if c.scheduler.Pending() == 0 && s.api.isWatchCurrent() {
				s.judge.noteSettled()
			}
		})
	})
	s.every(leaseRenewal, func() bool { return s.drive(c, s.saveCheckpoint) })
	s.writeDue()
}

func (s *sinkPod) restore() (*core, error) {
	var checkpoint catalog.Checkpoint
	if s.checkpoint != nil {
		if err := json.Unmarshal(s.checkpoint, &checkpoint); err != nil {
			return nil, err
		}
	}
	config, err := pipeline.NewConfig(s.spec())
	if err != nil {
		return nil, err
	}
	snapshot := kubernetes.Snapshot{Objects: append(s.api.list(kubernetes.ServiceEntry), s.api.list(kubernetes.WorkloadEntry)...)}
	name := types.NamespacedName{Namespace: namespace, Name: "istio"}
	scheduler, stored := kubernetes.NewScheduler(name, snapshot.Objects), snapshot.Stored(name)
	if s.sabotage == noRestore {
		stored = output.Stored{}
	}
	return &core{pipeline.New(s.now(), config, checkpoint, stored, scheduler), scheduler}, nil
}

func (s *sinkPod) saveCheckpoint() {
	s.checkpoint, _ = json.Marshal(s.core.Checkpoint()) // Plain data always encodes.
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
	if s.core != nil && s.faultsEnd-s.elapsed > slowestWrite {
		crash := s.chance(0.7)
		s.note("sink restart", crash)
		s.stop(crash)
		s.after(slowestWrite+s.spell()/4, s.start)
	}
}

func (s *sinkPod) switchEndpoints() {
	s.inline = !s.inline
	s.note("endpoints switch", s.inline)
	s.drive(s.core, func() {
		config, err := pipeline.NewConfig(s.spec())
		if err != nil {
			s.fail(wellFormed, "configuring the sink: %v", err)
			return
		}
		s.core.Configure(s.now(), config)
	})
}

// drive changes a core and starts its writes, unless that core has been stopped.
func (s *sinkPod) drive(c *core, change func()) (running bool) {
	if c == nil || c != s.core {
		return false
	}
	change()
	s.writeDue()
	return true
}

func (s *sinkPod) writeDue() {
	c := s.core
	if c == nil {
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
