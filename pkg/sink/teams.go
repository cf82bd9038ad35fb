package sink

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// teamPatience covers the moment that a new RoleBinding takes to count. A namespace that fails for longer is reported,
	// and doesn't hold up the sink's start.
	teamPatience = 3 * time.Second
	teamRetry    = 500 * time.Millisecond
	// maxTeamFailures keeps the report small where the API server fails them all.
	maxTeamFailures = 20
)

// team is a namespace in which the controller has given the sink rights. Its entries are listed, then its claims, and
// then it joins: its claims take effect, and its entries are restored, watched and written. s.mu guards it.
type team struct {
	namespace string
	releasing bool
	stop      context.CancelFunc
	// snapshot is dropped when it joins. claims are those of this sink, by name, and nil until they are listed.
	snapshot kubernetes.Snapshot
	claims   map[string]*sinks.ServiceClaim
	joined   bool
	opened   chan struct{}

	readErr, statusErr error
	failingSince       time.Time
}

// followTeams starts and ends the work in namespaces as the sink's status lists them. It needs s.mu.
func (s *session) followTeams(ctx context.Context, granted []sinks.ClaimNamespace) {
	gone := maps.Clone(s.teams)
	for _, namespace := range granted {
		t := s.teams[namespace.Name]
		if t == nil {
			ctx, stop := context.WithCancel(ctx)
			t = &team{namespace: namespace.Name, stop: stop, opened: make(chan struct{})}
			s.teams[t.namespace] = t
			s.work.Go(func() { s.follow(ctx, t) })
		}
		t.releasing = namespace.Releasing
		delete(gone, t.namespace)
	}
	for _, t := range gone {
		t.stop()
		if delete(s.teams, t.namespace); t.joined {
			s.pipeline.SetClaims(s.acceptedClaims(), output.Stored{})
			if !s.isOwn(t) {
				s.writer.Close(t.namespace)
				s.pipeline.Forget(t.namespace)
			}
		}
	}
}

// isOwn means that its entries are the sink's own namespace's, which are always followed.
func (s *session) isOwn(t *team) bool { return t.namespace == s.self.Namespace }

func (s *session) follow(ctx context.Context, t *team) {
	client := s.client.In(t.namespace)
	if !s.isOwn(t) {
		listed := await(ctx, teamRetry, func() bool {
			snapshot, err := client.Snapshot(ctx)
			s.mu.Lock()
			defer s.mu.Unlock()
			t.snapshot, t.readErr = snapshot, err
			return err == nil
		})
		if !listed {
			return
		}
		s.work.Go(func() {
			select {
			case <-t.opened:
				s.writer.Watch(ctx, t.namespace)
			case <-ctx.Done():
			}
		})
	}
	client.WatchClaims(ctx, s.claimHandler(t))
}

func (s *session) claimHandler(t *team) kubernetes.Handler {
	// Most changes are the sink's own writes of a status.
	change := func(record func() (matters bool)) {
		s.mu.Lock()
		defer s.unlock()
		if matters := record(); s.teams[t.namespace] == t && !s.join(t) && t.joined && matters {
			s.pipeline.SetClaims(s.acceptedClaims(), output.Stored{})
		}
	}
	put := func(object output.Object) bool {
		claim := object.(*sinks.ServiceClaim)
		was := t.claims[claim.Name]
		if delete(t.claims, claim.Name); claim.SinkName() == s.name() {
			t.claims[claim.Name] = claim
		}
		return was == nil || was.UID != claim.UID || was.Generation != claim.Generation || was.IsAccepted() != claim.IsAccepted()
	}
	return kubernetes.Handler{
		Listed: func(objects []output.Object, _ string) {
			change(func() bool {
				t.claims, t.readErr = map[string]*sinks.ServiceClaim{}, nil
				for _, object := range objects {
					put(object)
				}
				return true
			})
		},
		Changed: func(object output.Object) { change(func() bool { return put(object) }) },
		Deleted: func(object output.Object) { change(func() bool { delete(t.claims, object.GetName()); return true }) },
		Failed:  func(err error) { change(func() bool { t.readErr = err; return false }) },
	}
}

// awaitTeams gives the teams that have been read, once all others have failed for a while.
func (s *session) awaitTeams(ctx context.Context) (read []*team, _ error) {
	if !await(ctx, readyPoll, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		read = nil
		settled := true
		for _, t := range s.teams {
			if t.claims != nil {
				read = append(read, t)
			} else if s.failureOf(t, time.Now()) == nil {
				settled = false
			}
		}
		return settled
	}) {
		return nil, ctx.Err()
	}
	return read, nil
}

// join reports whether the team has joined just now. It needs s.mu, as do the rest of this file's methods.
func (s *session) join(t *team) bool {
	if t.joined || t.claims == nil || s.pipeline == nil {
		return false
	}
	added := s.addTeams([]*team{t})
	s.pipeline.SetClaims(s.acceptedClaims(), t.snapshot.Stored(s.name()))
	s.openTeams(added)
	return true
}

// addTeams goes before the pipeline restores their objects, and openTeams after. It gives those that are still followed.
func (s *session) addTeams(teams []*team) []*team {
	teams = slices.DeleteFunc(teams, func(t *team) bool { return s.teams[t.namespace] != t })
	for _, t := range teams {
		if t.joined = true; !s.isOwn(t) {
			s.writer.Add(t.snapshot)
		}
	}
	return teams
}

func (s *session) openTeams(teams []*team) {
	for _, t := range teams {
		s.writer.Open(t.namespace)
		t.snapshot = kubernetes.Snapshot{}
		close(t.opened)
	}
}

func (s *session) acceptedClaims() (accepted []*sinks.ServiceClaim) {
	for _, t := range s.teams {
		for _, claim := range t.claims {
			if t.joined && claim.IsAccepted() {
				accepted = append(accepted, claim)
			}
		}
	}
	return accepted
}

func (s *session) unreadNamespaces() sets.Set[string] {
	unread := sets.New[string]()
	for _, t := range s.teams {
		if !t.joined && !t.releasing {
			unread.Insert(t.namespace)
		}
	}
	return unread
}

// failureOf gives why the sink can't work in a namespace, once that has lasted.
func (s *session) failureOf(t *team, now time.Time) error {
	err := cmp.Or(t.readErr, t.statusErr)
	if t.joined {
		err = cmp.Or(s.writer.WatchError(t.namespace), err)
	}
	if err == nil || t.failingSince.IsZero() {
		t.failingSince = now
	}
	if now.Sub(t.failingSince) < teamPatience {
		return nil
	}
	return err
}

func (s *session) claimsReport(now time.Time) (report lease.ClaimsReport) {
	for _, namespace := range slices.Sorted(maps.Keys(s.teams)) {
		t := s.teams[namespace]
		if err := s.failureOf(t, now); err != nil && len(report.Failures) < maxTeamFailures {
			if report.Failures == nil {
				report.Failures = map[string]string{}
			}
			report.Failures[namespace] = fmt.Sprintf("%.400s", err)
		}
		if t.releasing && (s.isOwn(t) || t.joined && !s.pipeline.Uses(namespace) && !s.writer.HasObjectsIn(namespace)) {
			report.Vacated = append(report.Vacated, namespace)
		}
	}
	return report
}
