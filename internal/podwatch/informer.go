// Package podwatch follows pods, and keeps little of each.
package podwatch

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
)

const podsPerPage = 500

// NewInformer makes one whose cache holds a clusterview.Summary for each pod. It tells watched how each attempt to
// follow them has gone.
//
// Where the API server can't stream the pods, it lists them page by page. An informer would otherwise hold all pods
// whole before it summarizes the first.
func NewInformer(pods coreclient.PodInterface, watched func(error)) (cache.SharedIndexInformer, error) {
	source := &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			changes, err := pods.Watch(ctx, options)
			watched(err)
			return changes, err
		},
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.ResourceVersion = "" // The API server's cache may lag, and may answer with one page.
			options.Limit = podsPerPage
			page, err := pods.List(ctx, options)
			if err != nil {
				watched(err)
				return nil, err
			}
			for i := range page.Items {
				page.Items[i] = clusterview.TrimPod(&page.Items[i])
			}
			return page, nil
		},
	}
	informer := cache.NewSharedIndexInformer(source, &corev1.Pod{}, 0, nil)
	return informer, informer.SetTransform(clusterview.Summarize(clusterview.SummarizePod))
}
