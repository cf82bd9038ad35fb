package lease

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/logging"
)

const (
	// StoppedAnnotation is set by the controller on the Lease of a workload with no replicas, whose holder will have no successor.
	StoppedAnnotation  = "consul.knative.dev/stopped"
	handoverAnnotation = "consul.knative.dev/handover"

	// successorWait leaves half of a pod's 30 s of grace for stopping.
	successorWait = 15 * time.Second
)

// handover is how a holder that is leaving finds its successor. The holder writes From, one standby then writes To,
// and Ready when it has prepared. This only picks the moment of the release: who may work is still up to the election.
type handover struct {
	From  string `json:"from"`
	To    string `json:"to,omitempty"`
	Ready bool   `json:"ready,omitempty"`
}

// handover is zero unless the holder is leaving, or has just left.
func (o observation) handover() handover {
	var h handover
	if o.lease == nil || json.Unmarshal([]byte(o.lease.Annotations[handoverAnnotation]), &h) != nil || o.holder() != "" && o.holder() != h.From {
		return handover{}
	}
	return h
}

// isFreeFor is false for a Lease that was released for another pod. Should that one not come, the next poll takes it.
func (o observation) isFreeFor(identity string) bool {
	successor := o.handover().To
	return o.holder() == "" && (successor == "" || successor == identity)
}

// expectsPods is false where the workload is being deleted or stopped.
func (o observation) expectsPods() bool {
	return o.lease != nil && o.lease.DeletionTimestamp == nil && o.lease.Annotations[StoppedAnnotation] == ""
}

// propose writes a handover, unless the Lease has changed since the observation. A newer one then follows.
func (e *Elector) propose(ctx context.Context, o observation, h handover) error {
	ctx, cancel := context.WithTimeout(ctx, WindDown)
	defer cancel()
	encoded, err := json.Marshal(h)
	if err != nil {
		return err
	}
	lease := o.lease.DeepCopy()
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, handoverAnnotation, string(encoded))
	lease, err = e.Client.Leases(e.Namespace).Update(ctx, lease, metav1.UpdateOptions{})
	if err == nil {
		e.record(lease)
	} else if !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

// awaitSuccessor is the holder's part. It returns when a standby is ready, or there is no point in waiting for one.
func (e *Elector) awaitSuccessor(ctx context.Context) {
	waiting, cancel := context.WithTimeout(ctx, successorWait)
	defer cancel()
	err := e.Live() // A pod that has failed its liveness probe is no use meanwhile.
	e.await(waiting, func(o observation) bool {
		h := o.handover()
		if err != nil || h.Ready || !o.expectsPods() || o.holder() != e.Identity {
			return true
		}
		if h.From == "" {
			err = e.propose(waiting, o, handover{From: e.Identity})
		}
		return err != nil
	})
	if err = cmp.Or(err, waiting.Err()); err != nil && ctx.Err() == nil {
		logging.FromContext(ctx).Warnw("Stopping before another pod is ready to take over", zap.Error(err))
	}
}

// standBy is the successor's part. Once the pod is leaving, it calls resign, and makes no further offer.
func (e *Elector) standBy(ctx context.Context, leaving <-chan struct{}, resign func()) {
	var current *preparation
	defer func() { current.end() }()
	for resigned := false; ctx.Err() == nil; {
		if isClosed(leaving) {
			resigned, leaving = true, nil
			resign()
		}
		o, replaced := e.observe()
		h := o.handover()
		var err error
		var prepared <-chan struct{}
		switch {
		case o.holder() == "" || o.holder() == e.Identity: // The preparation is about to be used, or is in use.
		case resigned || h.From == "" || h.To != "" && h.To != e.Identity:
			current = current.end()
		case h.To == "":
			current = current.end()
			err = e.propose(ctx, o, handover{From: h.From, To: e.Identity, Ready: e.Prepare == nil})
		case h.Ready || e.Prepare == nil:
		case current == nil:
			current = startPreparation(ctx, e.Prepare)
			prepared = current.ready
		case isClosed(current.ready):
			err = e.propose(ctx, o, handover{From: h.From, To: e.Identity, Ready: true})
		default:
			prepared = current.ready
		}
		if err != nil && ctx.Err() == nil {
			logging.FromContext(ctx).Warnw("The offer to take over can't be written", zap.Error(err))
		}
		select {
		case <-replaced:
		case <-prepared:
		case <-leaving:
		case <-ctx.Done():
		}
	}
}

// withdraw lets another standby take over in place of one that is leaving too, as when several are scaled in.
func (e *Elector) withdraw(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, WindDown)
	defer cancel()
	var err error
	e.await(ctx, func(o observation) bool {
		h := o.handover()
		if h.To == e.Identity {
			err = e.propose(ctx, o, handover{From: h.From})
		}
		return h.To != e.Identity || err != nil
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		logging.FromContext(ctx).Warnw("The offer to take over was not withdrawn, so the handover takes some seconds", zap.Error(err))
	}
}

// preparation is one call of Prepare.
type preparation struct {
	ready   chan struct{}
	cancel  func()
	running sync.WaitGroup
}

func startPreparation(ctx context.Context, prepare func(context.Context, func())) *preparation {
	ctx, cancel := context.WithCancel(ctx)
	p := &preparation{ready: make(chan struct{}), cancel: cancel}
	p.running.Go(func() { prepare(ctx, sync.OnceFunc(func() { close(p.ready) })) })
	return p
}

// end stops a preparation, if there is one, and gives nil.
func (p *preparation) end() *preparation {
	if p != nil {
		p.cancel()
		p.running.Wait()
	}
	return nil
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
