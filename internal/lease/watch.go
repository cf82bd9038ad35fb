package lease

import (
	"context"
	"time"

	"go.uber.org/zap"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
)

// observation is the Lease as last seen, by the watch or in an answer.
type observation struct {
	// lease is nil where there is none. It is never changed.
	lease *coordinationv1.Lease
	// releases counts the times that it has come free for this pod.
	releases int
	// replaced is closed when there is a newer observation.
	replaced chan struct{}
}

func (o observation) holder() string {
	if o.lease == nil {
		return ""
	}
	return ptr.Deref(o.lease.Spec.HolderIdentity, "")
}

// watch only makes a handover quick. Without it, the election's polls and renewals still see all.
func (e *Elector) watch(ctx context.Context) {
	var logged logonce.Set[string]
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		const fault = "The Lease can't be watched, so a handover takes some seconds"
		err := e.watchOnce(ctx)
		if err == nil {
			logged.End(fault)
		} else if ctx.Err() == nil && logged.Begin(fault) {
			logging.FromContext(ctx).Warnw(fault, zap.Error(err))
		}
	}, retryPeriod)
}

func (e *Elector) watchOnce(ctx context.Context) error {
	// With no resource version, a watch begins with the Lease as it is.
	watcher, err := e.Client.Leases(e.Namespace).Watch(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", e.Name).String()})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case event, open := <-watcher.ResultChan():
			switch lease, isLease := event.Object.(*coordinationv1.Lease); {
			case !open:
				return nil
			case !isLease:
				return apierrors.FromObject(event.Object)
			case event.Type == watch.Deleted:
				e.record(nil)
			default:
				e.record(lease)
			}
		}
	}
}

// record takes a state of the Lease, or nil for one that is gone.
func (e *Elector) record(lease *coordinationv1.Lease) {
	e.mu.Lock()
	defer e.mu.Unlock()
	before, next := e.seen, observation{lease: lease, releases: e.seen.releases}
	if before.lease != nil && lease != nil {
		// The watch and the answers overtake each other. Versions that stay behind for long are those of a restored etcd.
		order, err := resourceversion.CompareResourceVersion(lease.ResourceVersion, before.lease.ResourceVersion)
		if err == nil && order < 0 && time.Since(e.reached) < Duration {
			return
		}
		if lease.UID == before.lease.UID && next.isFreeFor(e.Identity) && !before.isFreeFor(e.Identity) {
			next.releases++
		}
	}
	if lease != nil {
		renewed := resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec).RenewTime.Time
		if !renewed.Equal(e.renewed) {
			e.refused = time.Time{}
		}
		e.reached, e.renewed = time.Now(), renewed
	}
	if e.seen = next; before.replaced != nil {
		close(before.replaced)
	}
}

// observe gives the latest observation, and a channel that is closed when there is a newer one.
func (e *Elector) observe() (observation, <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.seen.replaced == nil {
		e.seen.replaced = make(chan struct{})
	}
	return e.seen, e.seen.replaced
}

// await waits for an observation that meets a condition. It is false where the context ends first.
func (e *Elector) await(ctx context.Context, condition func(observation) bool) bool {
	for {
		o, replaced := e.observe()
		if condition(o) {
			return true
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return false
		}
	}
}
