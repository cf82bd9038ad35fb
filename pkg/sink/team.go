package sink

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// teamPatience covers the moment that a new RoleBinding takes to count. A namespace that fails for longer is reported,
	// and doesn't hold up the sink's start.
	teamPatience = 3 * time.Second
	teamRetry    = 500 * time.Millisecond
)

// team is a namespace in which the controller has given the sink rights.
//
// It is unread until its entries have been listed, and then its claims. The leader then has it join the output: its
// claims take effect, and its entries are restored before any can look unwanted. It is releasing while the controller
// waits for the sink's objects to leave it.
type team struct {
	namespace string
	sink      types.NamespacedName
	stop      context.CancelFunc
	changed   *broadcast.Signal

	mu                 sync.Mutex
	state              teamState
	readErr, statusErr error
	failingSince       time.Time
}

// teamState is a team at one moment.
type teamState struct {
	team        *team
	isReleasing bool
	// listing is nil for the sink's own namespace, whose entries are always followed. It has no objects once it has joined.
	listing *output.Listing
	// claims are those of this sink, by name, and nil until they are listed. The map is never changed.
	claims map[string]*sinks.ServiceClaim
}

func (s teamState) isRead() bool { return s.claims != nil }

// hasOwnEntries reports whether it is a further namespace that the output must follow.
func (s teamState) hasOwnEntries() bool { return s.isRead() && s.listing != nil }

func (t *team) current() teamState {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.state
	state.team = t
	return state
}

func (t *team) change(apply func()) {
	defer t.changed.Notify()
	t.mu.Lock()
	defer t.mu.Unlock()
	apply()
}

func (t *team) setReleasing(isReleasing bool) {
	t.change(func() { t.state.isReleasing = isReleasing })
}

// watch works until the context ends.
func (t *team) watch(ctx context.Context, client kubernetes.Client) {
	for t.namespace != t.sink.Namespace && !t.list(ctx, client) {
		select {
		case <-time.After(teamRetry):
		case <-ctx.Done():
			return
		}
	}
	client.WatchClaims(ctx, kubernetes.Handler{
		Listed: func(objects []output.Object, _ string) {
			t.change(func() {
				t.readErr = nil
				t.state.claims = t.with(nil, objects...)
			})
		},
		Changed: func(object output.Object) {
			t.change(func() { t.state.claims = t.with(t.state.claims, object) })
		},
		Deleted: func(object output.Object) {
			t.change(func() {
				t.state.claims = maps.Clone(t.state.claims)
				delete(t.state.claims, object.GetName())
			})
		},
		Failed: func(err error) {
			t.change(func() { t.readErr = err })
		},
	})
}

func (t *team) list(ctx context.Context, client kubernetes.Client) (isListed bool) {
	listing, err := client.List(ctx)
	t.change(func() {
		t.readErr = err
		t.state.listing = &listing
	})
	return err == nil
}

// with gives a copy of the claims, with newer versions of some.
func (t *team) with(claims map[string]*sinks.ServiceClaim, newer ...output.Object) map[string]*sinks.ServiceClaim {
	next := map[string]*sinks.ServiceClaim{}
	maps.Copy(next, claims)
	for _, object := range newer {
		claim := object.(*sinks.ServiceClaim)
		delete(next, claim.Name)
		if claim.SinkName() == t.sink {
			next[claim.Name] = claim
		}
	}
	return next
}

// noteStatusWrites takes how the last writes of its claims' statuses went.
func (t *team) noteStatusWrites(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.statusErr = err
}

// lastingFailure gives why the sink can't work in the namespace, once that has been so at each call for a while.
func (t *team) lastingFailure(now time.Time, watchErr error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, err := range []error{watchErr, t.readErr, t.statusErr} {
		if err == nil {
			continue
		}
		if t.failingSince.IsZero() {
			t.failingSince = now
		}
		if now.Sub(t.failingSince) < teamPatience {
			return nil
		}
		return err
	}
	t.failingSince = time.Time{}
	return nil
}
