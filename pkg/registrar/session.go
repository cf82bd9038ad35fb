package registrar

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/plan"
)

const (
	// resyncPeriod finds what wakes no query, such as a lost permission or a restored snapshot.
	resyncPeriod = 10 * time.Second
	retryPeriod  = time.Second
	// passPause lets a burst of changes share a pass.
	passPause = 50 * time.Millisecond
	// longestWait is below the idle timeouts of the usual load balancers.
	longestWait = 25 * time.Second
)

// session is one term as the holder of the Lease. It is starting until a pass has ended, well or not.
type session struct {
	self   program.Pod
	client *consul.Client
	wait   time.Duration
	node   node
	inputs *inputs
	others *others
	woken  clock.Signal
	// mustRead means that Consul may have changed since the last pass.
	mustRead atomic.Bool
	// last is what the last pass made Consul have, and lastPlan what it went by. Only the loop of passes uses them.
	last     wanted
	lastPlan *plan.Plan
	// hiding is what the last resync found of the token.
	hiding  error
	monitor monitor
}

// newSession stays with the last leader's datacenter, or an address that leads elsewhere would strand the instances there.
func newSession(self program.Pod, settings plan.Settings, config consul.Config, core coreclient.CoreV1Interface, annotations map[string]string) *session {
	if last, hasReport := lease.ReadReport(annotations); hasReport && config.Origin.Datacenter == "" {
		config.Origin.Datacenter = last.Datacenter
	}
	s := &session{self: self, client: consul.NewClient(config), wait: longestWait, woken: clock.NewSignal()}
	if settings.Consul.MaxWait != nil {
		s.wait = min(s.wait, settings.Consul.MaxWait.Duration)
	}
	s.node = node{name: settings.Node, owner: settings.Owner, client: s.client}
	s.inputs = &inputs{core: core, changed: s.woken.Raise, planned: make(chan struct{}), namespaces: map[string]*podWatch{}}
	s.others = &others{client: s.client, node: settings.Node, instances: map[string][]events.Instance{}, readAt: map[string]time.Time{}}
	s.monitor.report.Store(&lease.Report{Starting: true})
	return s
}

// Annotations implements lease.Session.
func (s *session) Annotations() map[string]string {
	report := *s.monitor.report.Load()
	report.Revision = s.self.Revision
	report.Datacenter = s.client.Origin().Datacenter
	return map[string]string{lease.ReportAnnotation: report.Encode()}
}

// Run implements lease.Session. Its end removes nothing.
func (s *session) Run(ctx context.Context) {
	logging.FromContext(ctx).Info("This pod holds the Lease")
	defer s.monitor.collectMetrics(ctx)()
	defer s.client.Close(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { s.inputs.watch(ctx, types.NamespacedName{Namespace: s.self.Namespace, Name: s.self.Lease}) })
	if !s.connect(ctx) {
		return
	}
	work.Go(func() { s.client.Maintain(ctx) })
	for _, index := range []func(context.Context, string, consul.Query) (uint64, error){s.client.NodeServicesIndex, s.client.NodeChecksIndex} {
		ofNode := func(ctx context.Context, query consul.Query) (uint64, error) { return index(ctx, s.node.name, query) }
		work.Go(func() { s.follow(ctx, ofNode, s.noteNodeChange) })
	}
	work.Go(func() {
		select {
		case <-s.inputs.planned:
			s.follow(ctx, s.client.CatalogIndex, s.sweepOthers)
		case <-ctx.Done():
		}
	})
	s.makePasses(ctx)
}

// connect is false if the context ends first.
func (s *session) connect(ctx context.Context) bool {
	for {
		err := s.client.Connect(ctx)
		if err == nil {
			return true
		}
		s.monitor.fail(ctx, consul.ReasonOf(err), err)
		if !clock.Sleep(ctx, retryPeriod) {
			return false
		}
	}
}

// follow calls changed whenever an index moves, and then rests for as long as that says, until the context ends. The
// client logs the failures, and a pass reports their cause.
func (s *session) follow(ctx context.Context, index func(context.Context, consul.Query) (uint64, error), changed func(context.Context) (time.Duration, error)) {
	var last uint64
	for {
		rest := passPause
		next, err := index(ctx, consul.Query{After: last, Wait: s.wait})
		if err == nil && next != last {
			rest, err = changed(ctx)
		}
		last = next
		if err != nil {
			s.readAgain()
			last = 0
			rest = max(rest, retryPeriod)
		}
		if !clock.Sleep(ctx, rest) {
			return
		}
	}
}

func (s *session) readAgain() {
	s.mustRead.Store(true)
	s.woken.Raise()
}

func (s *session) noteNodeChange(context.Context) (rest time.Duration, _ error) {
	s.readAgain()
	return passPause, nil
}

func (s *session) sweepOthers(ctx context.Context) (rest time.Duration, err error) {
	defer s.woken.Raise()
	return s.others.sweep(ctx, s.inputs.services())
}

func (s *session) makePasses(ctx context.Context) {
	var due time.Time
	for {
		if !time.Now().Before(due) {
			s.mustRead.Store(true)
			s.hiding = s.node.hiding(ctx)
			due = time.Now().Add(resyncPeriod)
		}
		if isComplete := s.pass(ctx); !isComplete {
			due = clock.Earliest(due, time.Now().Add(retryPeriod))
		}
		if !clock.Sleep(ctx, passPause) || !clock.Await(ctx, s.woken, due) {
			return
		}
	}
}

// pass reports whether it has left nothing undone.
func (s *session) pass(ctx context.Context) (isComplete bool) {
	cluster, err := s.inputs.current(time.Now())
	if err != nil {
		s.monitor.fail(ctx, "APIServerError", fmt.Errorf("the registrar's plan can't be read: %w", err))
	}
	if cluster.plan == nil {
		return false
	}
	w := want(s.node.owner, cluster, s.others.current())
	mustRead := s.mustRead.Swap(false)
	if !mustRead && cluster.plan == s.lastPlan && w.equal(s.last) {
		return true
	}
	result, err := s.converge(ctx, cluster, w)
	if err != nil {
		s.lastPlan = nil
		s.monitor.fail(ctx, consul.ReasonOf(err), err)
		return false
	}
	s.last = result.wanted
	s.lastPlan = cluster.plan
	s.monitor.update(ctx, result)
	return len(result.refused) == 0 && len(cluster.pods) == cluster.plan.Namespaces().Len()
}

// converge makes Consul have what is wanted.
func (s *session) converge(ctx context.Context, cluster view, w wanted) (outcome, error) {
	content, err := s.node.read(ctx, cluster.plan.IsLeaving)
	if err != nil {
		return outcome{}, err
	}
	changes := changesFor(s.node.owner, s.node.name, content, w)
	gaining := sets.New[string]()
	for _, c := range changes {
		if c.isNewPod {
			gaining.Insert(c.service)
		}
	}
	if gaining.Len() > 0 { // Such a pod may have registered itself a moment ago.
		if err := s.others.read(ctx, gaining); err != nil {
			return outcome{}, err
		}
		w = want(s.node.owner, cluster, s.others.current())
		changes = changesFor(s.node.owner, s.node.name, content, w)
	}
	refused, err := s.node.write(ctx, changes)
	warnings, _ := s.client.Warnings() // The next resync sees when they have ended.
	return outcome{cluster: cluster, wanted: w, refused: refused, warnings: append(warnings, s.node.failing(content), s.node.sharing(content), s.hiding)}, err
}
