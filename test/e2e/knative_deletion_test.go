//go:build knative

package e2e

import (
	"context"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestDeletionEndsThoughKnativeMakesEventTypes(t *testing.T) {
	t.Parallel()
	// The background deletion comes first, and shows that the garbage collector watches EventTypes.
	for _, cascade := range []string{"background", "foreground", "orphan"} {
		t.Run(cascade, func(t *testing.T) {
			f := start(t, setup{})
			waitEventTypes := func(want int) {
				f.eventually(func(ctx context.Context) error {
					stored := schema.GroupVersionResource{Group: "eventing.knative.dev", Version: "v1beta2", Resource: "eventtypes"}
					all, err := f.stack.Dynamic.Resource(stored).Namespace(f.Namespace).List(ctx, metav1.ListOptions{})
					if err == nil && len(all.Items) != want {
						err = fmt.Errorf("there are %d EventTypes, want %d", len(all.Items), want)
					}
					return err
				})
			}
			waitEventTypes(5)
			if cascade == "foreground" {
				// The collector may outrun a slow Knative. While the source is held, Knative has time to make them again.
				f.holdForegroundDeletion()
				waitEventTypes(0)
				f.patch(f.Source(), "metadata: {finalizers: null}")
				f.waitGone(f.Source())
			} else if f.deleteBridge(cascade); cascade == "background" {
				waitEventTypes(0)
			}
		})
	}
}
