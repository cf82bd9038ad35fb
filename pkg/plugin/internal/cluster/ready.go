package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
)

const pollPeriod = 250 * time.Millisecond

// Readiness tells whether an object's current generation is Ready, and what its status has to say.
func Readiness(generation int64, status duckv1.Status) (ready bool, why string) {
	condition := status.GetCondition(apis.ConditionReady)
	if condition == nil || status.ObservedGeneration != generation {
		return false, "its controller hasn't processed it yet"
	}
	why = strings.Trim(condition.Reason+": "+condition.Message, ": ")
	if why == "" && !condition.IsTrue() {
		why = "its status gives no reason"
	}
	return condition.IsTrue(), why
}

// WaitReady waits until an object is Ready, and tells of each new reason why it isn't.
// It outlasts a False condition or a failed request, since those come and go while pods start.
func (r Resource) WaitReady(ctx context.Context, namespace, name string, progress func(why string)) error {
	last := "it could not be read"
	err := wait.PollUntilContextCancel(ctx, pollPeriod, true, func(ctx context.Context) (bool, error) {
		ready, why, err := r.readiness(ctx, namespace, name)
		switch {
		case ctx.Err() != nil:
			return false, ctx.Err()
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
			return false, err
		case err != nil:
			why = err.Error()
		}
		if !ready && why != last {
			last = why
			progress(why)
		}
		return ready, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s %q did not become Ready in time: %s", r.Name, name, last)
	}
	return err
}

func (r Resource) readiness(ctx context.Context, namespace, name string) (ready bool, why string, err error) {
	object, err := Kind[duckv1.KResource]{r}.Get(ctx, namespace, name)
	if err != nil {
		return false, "", err
	}
	ready, why = Readiness(object.Generation, object.Status)
	return ready, why, nil
}
