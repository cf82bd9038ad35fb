package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// Kind is a Resource whose objects are read as T.
type Kind[T any] struct{ Resource }

// Get reads an object.
func (k Kind[T]) Get(ctx context.Context, namespace, name string) (*T, error) {
	object, err := k.GetRaw(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	return convert[T](object)
}

// List reads the objects that match a label selector. An empty namespace is all of them.
func (k Kind[T]) List(ctx context.Context, namespace, selector string) ([]*T, error) {
	list, err := k.ListRaw(ctx, namespace, selector)
	if err != nil {
		return nil, err
	}
	objects := make([]*T, len(list.Items))
	for i := range list.Items {
		objects[i], err = convert[T](&list.Items[i])
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Create creates an object in the namespace that it names.
func (k Kind[T]) Create(ctx context.Context, object *T) error {
	raw, err := convert[unstructured.Unstructured](object)
	if err != nil {
		return err
	}
	_, err = k.client.Namespace(raw.GetNamespace()).Create(ctx, raw, metav1.CreateOptions{FieldManager: fieldManager})
	return k.clarify(err, raw.GetNamespace())
}

// Edit sends only what the edit changes, so fields that this version doesn't know stay as they are.
// Where someone else writes in between, it reads the object and calls edit again.
func (k Kind[T]) Edit(ctx context.Context, namespace, name string, edit func(*T)) error {
	return retry.RetryOnConflict(conflictBackoff, func() error {
		raw, err := k.GetRaw(ctx, namespace, name)
		if err != nil {
			return err
		}
		patch, err := patchOf(raw, edit)
		if err != nil {
			return err
		}
		_, err = k.client.Namespace(namespace).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		return k.clarify(err, namespace)
	})
}

var conflictBackoff = wait.Backoff{Steps: 20, Duration: 20 * time.Millisecond, Jitter: 4}

// patchOf ties the patch to the version that was read. A merge patch replaces whole lists,
// and would drop what someone else has added to one since.
func patchOf[T any](raw *unstructured.Unstructured, edit func(*T)) ([]byte, error) {
	object, err := convert[T](raw)
	if err != nil {
		return nil, err
	}
	before, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	edit(object)
	after, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	changes, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergeMergePatches(changes, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, raw.GetResourceVersion()))
}

// convert goes through JSON, as Istio's types decode themselves.
func convert[To, From any](from *From) (*To, error) {
	data, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	to := new(To)
	return to, json.Unmarshal(data, to)
}
