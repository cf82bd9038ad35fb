package kubernetes

import (
	"fmt"
	"slices"
	"sync"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
)

const (
	// A service's failed writes are tried again after a backoff between these.
	shortestBackoff = 100 * time.Millisecond
	longestBackoff  = 10 * time.Second
)

// Queue holds the names of the services that have writes to make.
type Queue = workqueue.TypedDelayingInterface[string]

// Scheduler tells which writes come next. It is the Writer without its I/O, and takes its clock and its queue's timers
// from outside. Equal state costs no write, and a hand edit is one more difference.
//
// Whoever drives it takes a service from the Queue, waits until Opens, calls Begin, and passes each write's result to Done.
type Scheduler struct {
	Queue   Queue
	now     func() time.Time
	lanes   *lanes
	backoff workqueue.TypedRateLimiter[string]
	// changed tells of what may open the pacer, or settle the last service.
	changed broadcast.Signal
	failing logonce.Set[string]

	mu        sync.Mutex
	inventory inventory
	pacer     pacer
	failures  failures
	// unanswered holds the services that have got no answer since the API server last came back.
	unanswered sets.Set[string]
	// pausedAt is zero unless it is paused.
	pausedAt time.Time
}

// NewScheduler starts from the listings of the namespaces that the named IstioSink may write in. withTimers adds
// AddAfter to the work queue.
func NewScheduler(sink types.NamespacedName, listings []output.Listing, now func() time.Time, withTimers func(workqueue.TypedInterface[string]) Queue) *Scheduler {
	order := &lanes{isSlow: sets.New[string]()}
	s := &Scheduler{
		Queue:      withTimers(workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[string]{Queue: order})),
		now:        now,
		lanes:      order,
		backoff:    workqueue.NewTypedItemExponentialFailureRateLimiter[string](shortestBackoff, longestBackoff),
		inventory:  inventory{sink: sink, open: sets.New[string](), objects: map[output.Key]*object{}, services: map[string]*service{}},
		unanswered: sets.New[string](),
		failures:   failures{byKey: map[output.Key]*failure{}},
	}
	for _, listing := range listings {
		s.Join(listing, func() {})
	}
	return s
}

// Set implements output.Target.
func (s *Scheduler) Set(name string, wanted output.Wanted, cause output.Cause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	svc := s.inventory.service(name)
	svc.isNew = svc.isNew || len(svc.written.Records) == 0
	if !cause.Observed.IsZero() {
		svc.cause = cause
	}
	s.requeue(s.inventory.want(svc, wanted)...)
	svc.isStale = true
	s.schedule(svc)
}

// requeue has services look again at their next turn, which serves a whole flood of changes.
func (s *Scheduler) requeue(services ...*service) {
	for _, svc := range services {
		if svc != nil {
			svc.isStale = true
			s.Queue.Add(svc.name)
		}
	}
}

// schedule queues a service for when it next has something to do. One that is busy gets here when its turn ends.
func (s *Scheduler) schedule(svc *service) {
	if svc.writing > 0 {
		return
	}
	if svc.needsLook() {
		s.look(s.now(), svc)
	}
	if len(svc.next.Changes) > 0 {
		s.lanes.place(svc)
		s.Queue.Add(svc.name)
	}
}

// current gives the services, each as of now unless it is busy.
func (s *Scheduler) current() map[string]*service {
	for _, svc := range s.inventory.services {
		s.refresh(svc)
	}
	return s.inventory.services
}

// refresh needn't queue a service, since whatever made it stale has.
func (s *Scheduler) refresh(svc *service) {
	if svc != nil && svc.isStale && svc.writing == 0 {
		s.look(s.now(), svc)
	}
}

// look works out a service's next step, and sets its timers if that has no change yet.
func (s *Scheduler) look(now time.Time, svc *service) {
	for _, key := range s.inventory.prune(now, svc) {
		delete(s.failures.byKey, key)
	}
	isFailing := svc.look(now)
	if isFailing && len(svc.next.Changes) == 0 && !svc.retryAt.IsZero() && !now.Before(svc.retryAt) {
		svc.retry()
		isFailing = svc.look(now)
	}
	s.forgetFailures(svc)
	if len(svc.next.Changes) > 0 {
		return
	}
	svc.cause = output.Cause{}
	svc.isNew = false
	s.lanes.place(svc)
	if isFailing {
		if svc.retryAt.IsZero() {
			svc.retryAt = now.Add(s.backoff.When(svc.name))
		}
		s.Queue.AddAfter(svc.name, svc.retryAt.Sub(now))
	}
	if !svc.next.Again.IsZero() {
		s.Queue.AddAfter(svc.name, svc.next.Again.Sub(now))
	}
	if len(svc.written.Records) == 0 && len(svc.wanted.All()) == 0 {
		delete(s.inventory.services, svc.name)
	}
	s.changed.Notify()
}

// forgetFailures ends those of the keys that need no write any more, and the service's backoff with the last.
func (s *Scheduler) forgetFailures(svc *service) {
	remaining := make(sets.Set[output.Key], len(svc.next.Remaining))
	for _, change := range svc.next.Remaining {
		remaining.Insert(change.Key)
	}
	isFailing := false
	for key, record := range svc.written.Records {
		if !remaining.Has(key) || record.Blocked {
			record.Failed = nil
			delete(s.failures.byKey, key)
		}
		isFailing = isFailing || record.Failed != nil || s.failures.count(key) > 0
	}
	if !isFailing {
		svc.retryAt = time.Time{}
		svc.isProbing = false
		svc.hasRetriedEarly = false
		s.unanswered.Delete(svc.name)
		s.backoff.Forget(svc.name)
		s.failing.End(svc.name)
	}
}

// Opens tells how long the next turn must wait, unless an answer comes before. During a pause none may begin.
func (s *Scheduler) Opens() (wait time.Duration, isPaused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	return s.pacer.opens(now).Sub(now), !s.pausedAt.IsZero()
}

// Begin gives the writes of a turn, for a service from the Queue. They are to be made at once.
func (s *Scheduler) Begin(name string) (writes []Write) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	svc := s.inventory.service(name)
	if svc.needsLook() {
		s.look(now, svc)
	}
	if len(svc.next.Changes) == 0 {
		s.Queue.Done(name)
		if s.Queue.Len() == 0 {
			s.pacer.drained = true // What looked like a backlog had nothing to write.
		}
		return nil
	}
	if !s.pausedAt.IsZero() {
		s.Queue.Done(name)
		s.Queue.Add(name)
		return nil
	}
	changes := svc.beginTurn(s.failures.count)
	isBacklog := s.Queue.Len() > 0 || svc.pending() > len(changes)
	for _, change := range changes {
		o := s.inventory.objects[change.Key]
		o.writing++
		write := o.write(change)
		write.service = svc
		write.began = now
		write.Cause = svc.cause
		writes = append(writes, write)
		s.pacer.start(now, isBacklog)
	}
	return writes
}

// Done takes the API server's answer to a write: the object, unless it was a delete or failed.
// It reports whether the service has just begun to fail.
func (s *Scheduler) Done(write Write, answer output.Object, err error) (isNews bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Notify()
	now := s.now()
	svc := write.service
	o := write.object
	if write.Verb == Delete && apierrors.IsNotFound(err) {
		err = nil
	}
	o.writing--
	o.takeAnswer(now, s.inventory.sink, write, answer, err)
	s.inventory.file(o, o.service)
	s.failures.note(write, err)
	// A write that has lost a race is tried again as soon as the watch has told what won.
	if err != nil && (!isRace(err) || o.version == write.base) {
		o.Failed = &step.Failure{Digest: write.change.Digest(), Refused: isRefusal(err)}
	}
	if !isUnanswered(err) {
		s.pacer.answered(now, write.began, s.neighbours(write))
	}
	if o.service != svc {
		s.requeue(o.service)
	}
	isNews = err != nil && s.failing.Begin(svc.name)
	svc.noteAnswer(write, err)
	if svc.writing == 0 {
		s.endTurn(svc)
	}
	return isNews
}

// endTurn ends the backoff of all who got no answer when one of them gets one, since the API server may be back.
func (s *Scheduler) endTurn(svc *service) {
	hasRecovered := svc.endTurn()
	s.unanswered.Delete(svc.name)
	if svc.isProbing {
		s.unanswered.Insert(svc.name)
	}
	s.Queue.Done(svc.name)
	s.schedule(svc)
	if !hasRecovered {
		return
	}
	for _, name := range sets.List(s.unanswered) {
		other := s.inventory.services[name]
		other.retry()
		s.requeue(other)
	}
	clear(s.unanswered)
}

// neighbours counts the objects that istiod compares with, for a write.
func (s *Scheduler) neighbours(write Write) int {
	// A new service's entries come before its host, and a host with no selector has nothing to match.
	host := write.change.Object
	if write.service.isNew || write.Key.IsHost() && (host == nil || host.Labels == 0) {
		return 0
	}
	return len(s.inventory.objects)
}

// Observe records objects as the API server has them. Like the next two methods, it returns what the desired state
// must know of other people's ServiceEntries.
func (s *Scheduler) Observe(objects ...output.Object) []output.Foreign {
	return s.observe(objects, nil, 0)
}

// ObserveDeleted records that an object was gone at a resource version.
func (s *Scheduler) ObserveDeleted(key output.Key, resourceVersion string) []output.Foreign {
	return s.observe(nil, []output.Key{key}, versionOf(resourceVersion))
}

// ObserveList records all the objects of one kind in a namespace, after a gap in the watch.
func (s *Scheduler) ObserveList(namespace string, kind output.Kind, objects []output.Object, resourceVersion string) []output.Foreign {
	listed := make(sets.Set[output.Key], len(objects))
	for _, object := range objects {
		listed.Insert(output.KeyOf(object))
	}
	s.mu.Lock()
	known := s.inventory.keysIn(namespace)
	s.mu.Unlock()
	gone := slices.DeleteFunc(known, func(key output.Key) bool { return key.Kind != kind || listed.Has(key) })
	return s.observe(objects, gone, versionOf(resourceVersion))
}

func (s *Scheduler) observe(objects []output.Object, gone []output.Key, goneAt uint64) (foreign []output.Foreign) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	isForeignHost := func(key output.Key) bool {
		o := s.inventory.objects[key]
		return key.IsHost() && o != nil && o.isForeign()
	}
	var concerned []*service
	for _, actual := range objects {
		key := output.KeyOf(actual)
		wasForeign := isForeignHost(key)
		concerned = append(concerned, s.inventory.observe(now, actual))
		if isForeignHost(key) {
			foreign = append(foreign, output.ForeignOf(actual.(*istio.ServiceEntry)))
		} else if wasForeign {
			foreign = append(foreign, output.Foreign{Namespace: key.Namespace, Name: key.Name})
		}
	}
	for _, key := range gone {
		if isForeignHost(key) {
			foreign = append(foreign, output.Foreign{Namespace: key.Namespace, Name: key.Name})
		}
		svc, isExpected := s.inventory.observeGone(now, key, goneAt)
		if isExpected {
			s.Queue.Add(svc.name) // The step that is under way stays safe, and a name may pass on after it.
		} else {
			concerned = append(concerned, svc)
		}
	}
	s.requeue(concerned...)
	return foreign
}

// Join implements output.Output, but watches nothing.
func (s *Scheduler) Join(listing output.Listing, restore func()) {
	s.Observe(listing.Objects...)
	restore()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inventory.open.Insert(listing.Namespace)
	var concerned []*service
	for _, key := range s.inventory.keysIn(listing.Namespace) {
		o := s.inventory.objects[key]
		s.inventory.file(o, o.service)
		concerned = append(concerned, o.service)
	}
	s.requeue(concerned...)
}

// Leave implements output.Output.
func (s *Scheduler) Leave(namespace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inventory.open.Delete(namespace)
	var concerned []*service
	for _, key := range s.inventory.keysIn(namespace) {
		o := s.inventory.objects[key]
		svc, _ := s.inventory.observeGone(s.now(), key, o.version)
		concerned = append(concerned, svc)
		o.version = 0 // If the namespace joins again, its listing is news.
	}
	s.requeue(concerned...)
}

// SetPaused implements output.Output.
func (s *Scheduler) SetPaused(paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Notify()
	switch {
	case !paused:
		s.pausedAt = time.Time{}
	case s.pausedAt.IsZero():
		s.pausedAt = s.now()
	}
}

// Holds implements output.Target.
func (s *Scheduler) Holds(name, namespace string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	svc := s.inventory.services[name]
	if svc == nil {
		return false
	}
	for key := range svc.written.Records {
		if key.Namespace == namespace && s.inventory.objects[key].mayExist() {
			return true
		}
	}
	return false
}

// IsVacant implements output.Output.
func (s *Scheduler) IsVacant(namespace string) bool {
	return !s.hasObject(func(key output.Key) bool { return key.Namespace == namespace })
}

// HasObjects reports whether the cluster has any object of the sink's, or may be about to.
func (s *Scheduler) HasObjects() bool {
	return s.hasObject(func(output.Key) bool { return true })
}

func (s *Scheduler) hasObject(counts func(output.Key) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, o := range s.inventory.objects {
		if counts(key) && o.mayExist() {
			return true
		}
	}
	return false
}

// IsWritten implements output.Output.
func (s *Scheduler) IsWritten(name, namespace string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	svc := s.inventory.services[name]
	s.refresh(svc)
	isThere := func(change step.Change) bool { return change.Key.Namespace == namespace }
	return svc == nil || svc.writing == 0 && !slices.ContainsFunc(svc.remaining(), isThere)
}

// Waiting implements output.Output.
func (s *Scheduler) Waiting() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := map[string]int{}
	for name, svc := range s.current() {
		if count := svc.pending(); count > 0 {
			waiting[name] = count
		}
	}
	return waiting
}

// Status implements output.Output.
func (s *Scheduler) Status() (status output.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	if !s.pausedAt.IsZero() {
		now = s.pausedAt // A failure that isn't retried says nothing of how long it lasts.
	}
	for _, svc := range s.current() {
		status.Pending += svc.pending()
	}
	logs := map[string]*problem.Log{}
	tell := func(service string, key output.Key, reason, cause string) {
		name := key.Name
		if key.Namespace != s.inventory.sink.Namespace {
			name = key.Namespace + "/" + name
		}
		if logs[service] == nil {
			logs[service] = &problem.Log{}
		}
		logs[service].Add(reason, fmt.Sprintf("%s %s: %s", key.Kind, name, cause))
	}
	s.failures.report(now, tell)
	s.inventory.report(now, tell)
	for service, log := range logs {
		status.Problems = append(status.Problems, log.Problems(service)...)
	}
	if err := s.failures.outage(now, s.inventory.sink.Namespace); err != nil {
		status.Failure = ConditionOf(err)
	}
	return status
}

// IsSettled reports whether there is no change left that waiting would get made.
func (s *Scheduler) IsSettled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, svc := range s.current() {
		if s.pausedAt.IsZero() && !svc.isSettled() {
			return false
		}
	}
	return true
}

// LimitsLists implements output.Target.
func (*Scheduler) LimitsLists() bool { return true }

// AwaitsCatalog implements output.Target. istiod reads each object as it is written.
func (*Scheduler) AwaitsCatalog() bool { return false }

// MarkComplete implements output.Target.
func (*Scheduler) MarkComplete() {}

// Advance implements output.Output. The queue has its own timers.
func (*Scheduler) Advance(sinks.IstioSinkSpec, *clusterview.View) bool { return false }
