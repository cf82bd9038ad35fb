package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
)

// Resource is one kind of object, whatever its Go type.
type Resource struct {
	// Name is the kind's name.
	Name   string
	client dynamic.NamespaceableResourceInterface
}

// GetRaw reads an object with all its fields, known here or not.
func (r Resource) GetRaw(ctx context.Context, namespace, name string) (*unstructured.Unstructured, error) {
	object, err := r.client.Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	return object, r.clarify(err, namespace)
}

// ListRaw is List with all fields, known here or not.
func (r Resource) ListRaw(ctx context.Context, namespace, selector string) (*unstructured.UnstructuredList, error) {
	list, err := r.client.Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	return list, r.clarify(err, namespace)
}

// Delete deletes an object.
func (r Resource) Delete(ctx context.Context, namespace, name string) error {
	return r.clarify(r.client.Namespace(namespace).Delete(ctx, name, metav1.DeleteOptions{}), namespace)
}

// clarify tells a missing kind from a missing object, since the API server answers 404 for both.
func (r Resource) clarify(err error, namespace string) error {
	switch {
	case !apierrors.IsNotFound(err), strings.HasPrefix(err.Error(), "namespaces "):
		return err
	case apierrors.IsUnexpectedServerError(err), strings.HasPrefix(err.Error(), "the server could not find"):
		return fmt.Errorf("the kind %s is not installed in this cluster", r.Name)
	}
	return fmt.Errorf("%w in namespace %q", err, namespace)
}

const pollPeriod = 250 * time.Millisecond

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
