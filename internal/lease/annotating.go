package lease

import (
	"context"
	"errors"
	"maps"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

// annotatingLeases adds the session's annotations to what client-go's election writes.
type annotatingLeases struct {
	coordination.LeaseInterface
	elector *Elector
}

func (l annotatingLeases) Leases(string) coordination.LeaseInterface { return l }

// Create leaves a missing Lease to the controller, which gives it its owner.
func (annotatingLeases) Create(context.Context, *coordinationv1.Lease, metav1.CreateOptions) (*coordinationv1.Lease, error) {
	return nil, errors.New("the controller has not made the Lease yet")
}

func (l annotatingLeases) Get(ctx context.Context, name string, options metav1.GetOptions) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	lease, err := l.LeaseInterface.Get(ctx, name, options)
	l.elector.saw(lease, err)
	return lease, err
}

func (l annotatingLeases) Update(ctx context.Context, lease *coordinationv1.Lease, options metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	lease = lease.DeepCopy()
	session := l.elector.currentSession()
	if session == nil {
		delete(lease.Annotations, handoverAnnotation)
		session = newPublisher(l.elector.Begin(maps.Clone(lease.Annotations)))
	} else if session.term.hasEnded() { // client-go would take a Lease that has come free for the same session.
		return nil, ErrExpired
	}
	if lease.Annotations == nil {
		lease.Annotations = map[string]string{}
	}
	maps.Copy(lease.Annotations, session.annotations(ctx))
	sent := time.Now()
	lease, err := l.LeaseInterface.Update(ctx, lease, options)
	l.elector.saw(lease, err)
	if err == nil {
		session.term.renew(sent)
		l.elector.setSession(session)
	} else {
		l.elector.noteFailedWrite()
	}
	return lease, err
}
