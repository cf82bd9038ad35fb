package workload

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/kmap"
)

type object[T any] interface {
	metav1.Object
	DeepCopy() T
}

type lister[T any] interface {
	Get(name string) (T, error)
}

type client[T any] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
}

// annotationOwner holds the owner's UID, which outlasts the owner reference.
const annotationOwner = "consul.knative.dev/owner-uid"

// ErrNotOwned means that an object's name is taken.
var ErrNotOwned = errors.New("already exists and isn't owned by this resource: rename one of the two")

// Ensure creates an object, or updates it if repair finds something to change. With no repair, only its labels are kept up.
func Ensure[T object[T]](ctx context.Context, cached lister[T], api client[T], want T, repair func(have, want T)) (T, error) {
	ownerUID := metav1.GetControllerOf(want).UID
	owned := map[string]string{annotationOwner: string(ownerUID)}
	have, err := cached.Get(want.GetName())
	if apierrors.IsNotFound(err) {
		// The cache may lag, and doesn't show an object that lacks the labels.
		have, err = api.Get(ctx, want.GetName(), metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		want = want.DeepCopy()
		want.SetAnnotations(kmap.Union(want.GetAnnotations(), owned))
		return api.Create(ctx, want, metav1.CreateOptions{})
	} else if err != nil {
		return have, err
	}

	next := have.DeepCopy()
	owner := metav1.GetControllerOf(have)
	switch {
	case owner == nil && have.GetAnnotations()[annotationOwner] == string(ownerUID):
		// The owner is being deleted with --cascade=orphan, which its cache may not show yet. Adopted, the object would go with it.
	case owner == nil && have.GetLabels()[labelWorkload] == want.GetLabels()[labelWorkload]:
		// An earlier resource of this name orphaned it, or it was restored from a backup.
		next.SetOwnerReferences(append(next.GetOwnerReferences(), want.GetOwnerReferences()...))
	case owner == nil || owner.UID != ownerUID:
		return have, fmt.Errorf("%q %w", want.GetName(), ErrNotOwned)
	}
	next.SetLabels(kmap.Union(next.GetLabels(), want.GetLabels()))
	next.SetAnnotations(kmap.Union(next.GetAnnotations(), owned))
	if repair != nil {
		repair(next, want)
	}
	if equality.Semantic.DeepEqual(have, next) {
		return have, nil
	}
	return api.Update(ctx, next, metav1.UpdateOptions{})
}
