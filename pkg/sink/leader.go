package sink

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/kmap"
	"knative.dev/pkg/kmeta"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/program"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/claimstatus"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/history"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/hostnames"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/restore"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// maxTeamFailures keeps the report small where the API server fails them all.
const maxTeamFailures = 20

// maxVerdicts does the same for many new claims. The rest follow once the controller has recorded these.
const maxVerdicts = 100

// leader is a restored data path at work. It takes the events, and passes on to the pipeline what it is given.
type leader struct {
	receiver  *receiver.Receiver
	hostnames *hostnames.Resolver
	history   *history.Recorder
	client    kubernetes.Client
	sink      types.NamespacedName
	output    output.Output
	logger    *zap.SugaredLogger
	// checkLease fails once the Lease may have expired.
	checkLease func() error
	backlogCut logonce.Set[bool]

	// mu is the lock of the data path. It is taken before the output's own.
	mu       sync.Mutex
	pipeline *pipeline.Pipeline
	// given is what the pipeline and the output have been told.
	given      given
	isPaused   bool
	isDraining bool
}

// newLeader takes a data path that has been restored under what is given.
func newLeader(ctx context.Context, pod *process, restored restore.Restored, g given) *leader {
	l := &leader{
		history:    history.NewRecorder(),
		hostnames:  hostnames.New(ctx, program.Resolver().LookupNetIP),
		client:     pod.client,
		sink:       types.NamespacedName{Namespace: pod.self.Namespace, Name: pod.self.Name},
		output:     restored.Output,
		logger:     logging.FromContext(ctx),
		checkLease: func() error { return lease.Check(ctx) },
		pipeline:   restored.Pipeline,
		given:      g,
	}
	l.pipeline.UseHostnames(l.hostnames)
	l.receiver = receiver.New(pod.gate, pod.keyFolders, l)
	for _, t := range g.teams {
		if t.hasOwnEntries() {
			t.listing.Objects = nil
		}
	}
	l.take(g)
	l.tick() // The first report then has the istiods.
	return l
}

// run works until the context ends.
func (l *leader) run(ctx context.Context, in *inputs) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { l.output.Run(ctx) })
	work.Go(func() { l.hostnames.Run(ctx, l.hostnamesInUse, l.hostnamesChanged) })
	work.Go(func() { l.recordHistory(ctx) })
	work.Go(func() { wait.Until(l.tick, time.Second, ctx.Done()) })
	for {
		changed := in.changed.Next()
		l.take(in.current())
		select {
		case <-changed:
		case entries := <-l.output.Foreign():
			l.setForeign(entries)
		case <-ctx.Done():
			return
		}
	}
}

// unlock ends a use of the pipeline that may have changed the routing.
func (l *leader) unlock() {
	defer l.mu.Unlock()
	l.history.Add(l.pipeline.TakeHistory())
}

// Lists implements receiver.Handler.
func (l *leader) Lists(source string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pipeline.Lists(source)
}

// Apply implements receiver.Handler.
func (l *leader) Apply(source string, update events.Update, cause output.Cause) receiver.Outcome {
	if update.Service != nil {
		l.hostnames.Learn(update.Service.Instances) // Before the lock, so that it holds up no other service.
	}
	l.mu.Lock()
	defer l.unlock()
	if l.isDraining || l.checkLease() != nil {
		return receiver.Stopping
	}
	if !l.pipeline.Lists(source) {
		return receiver.OtherSource
	}
	isNews := l.pipeline.Apply(time.Now(), source, update, cause)
	if !isNews {
		return receiver.Stale
	}
	return receiver.Applied
}

func (l *leader) tick() {
	l.mu.Lock()
	defer l.unlock()
	l.pipeline.Tick(time.Now())
	mustSetAgain := l.output.Advance(l.given.spec.sink.Spec, l.given.cluster)
	if mustSetAgain {
		l.pipeline.Configure(time.Now(), l.given.config())
	}
}

func (l *leader) setForeign(entries []output.Foreign) {
	l.mu.Lock()
	defer l.unlock()
	l.pipeline.SetForeign(entries)
}

func (l *leader) hostnamesInUse() sets.Set[translate.MachineName] {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pipeline.HostnamesInUse()
}

func (l *leader) hostnamesChanged(names sets.Set[translate.MachineName]) {
	l.mu.Lock()
	defer l.unlock()
	l.pipeline.HostnamesChanged(names)
}

// take applies what has changed. Writes stop before a new spec applies, and resume only under it.
func (l *leader) take(next given) {
	l.mu.Lock()
	defer l.unlock()
	before := l.given
	l.given = next
	sink := next.spec.sink
	if sink.Spec.Paused {
		l.setPaused(true)
	}
	if next.cluster != before.cluster {
		l.pipeline.SetCluster(next.cluster)
	}
	if next.spec.config != before.spec.config && !next.spec.config.HasSameSpec(*before.spec.config) {
		l.output.Advance(sink.Spec, next.cluster)
		l.pipeline.Configure(time.Now(), next.spec.config.WithClaims(before.teams.accepted(), before.teams.unread()).InCluster(next.cluster))
	}
	l.changeTeams(before.teams, next.teams)
	l.setPaused(sink.Spec.Paused)
}

func (l *leader) setPaused(isPaused bool) {
	l.output.SetPaused(isPaused || l.given.spec.isDeleted)
	if isPaused == l.isPaused {
		return
	}
	l.isPaused = isPaused
	if isPaused {
		l.logger.Warn("Paused: the mesh no longer follows Consul")
	} else {
		l.logger.Info("Resumed: the changes that waited are made now")
	}
	l.history.SetPaused(isPaused)
	l.pipeline.SetPaused(time.Now(), isPaused)
}

// changeTeams has namespaces leave and join the output, one at a time, each with its claims.
func (l *leader) changeTeams(before, after teams) {
	inForce := maps.Clone(before)
	for namespace, t := range before {
		if t.hasOwnEntries() && after[namespace].team != t.team {
			delete(inForce, namespace)
			l.pipeline.SetClaims(inForce.accepted(), inForce.unread(), output.Stored{})
			l.output.Leave(namespace)
			l.pipeline.Forget(namespace)
		}
	}
	for namespace, t := range after {
		if t.hasOwnEntries() && !inForce[namespace].hasOwnEntries() {
			inForce[namespace] = t
			l.output.Join(*t.listing, func() {
				l.pipeline.SetClaims(inForce.accepted(), inForce.unread(), output.StoredIn(l.sink, *t.listing))
			})
			t.listing.Objects = nil
		}
	}
	if !after.claimAlike(inForce) {
		l.pipeline.SetClaims(after.accepted(), after.unread(), output.Stored{})
	}
}

// drain refuses further events, and gives the output until a standby may begin.
func (l *leader) drain(ctx context.Context) {
	l.mu.Lock()
	l.isDraining = true
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, lease.WindDown)
	defer cancel()
	if err := l.output.Drain(ctx); err != nil {
		l.logger.Warnw("Stopping with writes left, which the next leader makes at the next resync", "writes", l.output.Status().Pending)
	}
}

// recordHistory logs the changes and makes the Kubernetes Events, until the context ends.
func (l *leader) recordHistory(ctx context.Context) {
	recorder := l.client.NewEventRecorder(ctx)
	l.history.Run(ctx, func(notice history.Notice) {
		for _, owner := range l.ownersOf(notice.Service) {
			meta := owner.GetObjectMeta()
			kind := owner.GetGroupVersionKind()
			reference := &corev1.ObjectReference{
				APIVersion: kind.GroupVersion().String(),
				Kind:       kind.Kind,
				Namespace:  meta.GetNamespace(),
				Name:       meta.GetName(),
				UID:        meta.GetUID(),
			}
			recorder.Event(reference, notice.Type, notice.Reason, notice.Message)
		}
	})
}

// ownersOf gives the sink and the service's claim, whose team may not be able to read the sink's Events.
func (l *leader) ownersOf(service string) []kmeta.OwnerRefable {
	l.mu.Lock()
	defer l.mu.Unlock()
	if claim := l.pipeline.Claims()[service]; claim != nil {
		return []kmeta.OwnerRefable{l.given.spec.sink, claim}
	}
	return []kmeta.OwnerRefable{l.given.spec.sink}
}

// seenClaim is the latest version of a claim that is in force, and how its service is doing.
type seenClaim struct {
	claim   *sinks.ServiceClaim
	service string
	seen    claimstatus.Seen
}

// seeClaims leaves the problems to the caller.
func (l *leader) seeClaims() (claims []seenClaim, all teams) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for service, inForce := range l.pipeline.Claims() {
		if claim := l.given.teams[inForce.Namespace].claims[inForce.Name]; claim != nil {
			seen := claimstatus.Seen{Summary: l.pipeline.Summary(service), IsWritten: l.output.IsWritten(service, claim.Namespace), IsPaused: l.isPaused}
			claims = append(claims, seenClaim{claim, service, seen})
		}
	}
	return claims, l.given.teams
}

// report tells how it is doing, and what the next leader must know.
func (l *leader) report() (*status, restore.Notes) {
	current, notes, waiting := l.collect()
	// Without the backlog, a sink that is restarted in a pause would learn of those changes only from each service's next repeat.
	var saved int
	var err error
	notes.Backlog, saved, err = waiting.Encode()
	if saved == len(current.waiting) {
		l.backlogCut.End(true)
	} else if l.backlogCut.Begin(true) {
		l.logger.Warnw("Not all that waits can be saved, so after a restart the rest waits for the next resync", "services", len(current.waiting), "saved", saved, zap.Error(err))
	}
	return current, notes
}

// collect is the part of report that needs the lock.
func (l *leader) collect() (*status, restore.Notes, backlog.Backlog) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	current := &status{
		at:         now,
		generation: l.given.spec.generation(),
		delivery:   l.receiver.LastRefusal(),
		Status:     l.pipeline.Status(now),
		output:     l.output.Status(),
	}
	current.Problems = append(current.Problems, current.output.Problems...)
	current.claims = l.claimsReport(now, current.output.Unwatched)
	matched := l.pipeline.JudgeMatches(l.given.spec.sink)
	current.claims.Matched = matched[:min(len(matched), maxVerdicts)]
	if current.output.Failure.Reason == "" && l.output.AwaitsCatalog() {
		current.output.Failure = whyUnanswered(l.pipeline.Missing(), l.isPaused)
	}
	if l.isPaused {
		current.waiting = l.output.Waiting()
	}
	notes := restore.Notes{Checkpoint: l.pipeline.Checkpoint(), ValidSpec: l.given.spec.packed}
	return current, notes, backlog.Collect(slices.Sorted(maps.Keys(current.waiting)), l.pipeline.Objects)
}

func (l *leader) claimsReport(now time.Time, unwatched map[string]error) (report lease.ClaimsReport) {
	for _, namespace := range slices.Sorted(maps.Keys(l.given.teams)) {
		t := l.given.teams[namespace]
		if err := t.team.lastingFailure(now, unwatched[namespace]); err != nil && len(report.Failures) < maxTeamFailures {
			report.Failures = kmap.Union(report.Failures, map[string]string{namespace: fmt.Sprintf("%.400s", err)})
		}
		if t.isReleasing && (namespace == l.sink.Namespace || t.isRead() && !l.pipeline.Uses(namespace) && l.output.IsVacant(namespace)) {
			report.Vacated = append(report.Vacated, namespace)
		}
	}
	return report
}
