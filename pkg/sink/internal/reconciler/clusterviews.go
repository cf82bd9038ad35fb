package reconciler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	istioclient "istio.io/client-go/pkg/clientset/versioned"
	istioinformers "istio.io/client-go/pkg/informers/externalversions/networking/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const (
	labelClusterView = translate.Domain + "/cluster-view"
	// viewPeriod bounds the writes that a cluster's churn causes.
	viewPeriod  = time.Second
	podsPerPage = 500
)

// clusterViews watches what sinks must know of the cluster, and keeps it in a ConfigMap for each of them.
type clusterViews struct {
	client         kubernetes.Interface
	istioNamespace string
	// These three hold a clusterview.Summary for each object.
	pods, services, serviceEntries cache.SharedIndexInformer
	namespaces, istioConfigMaps    cache.SharedIndexInformer
	written                        corelisters.ConfigMapLister

	// stale has an item while the view lacks a change in the caches.
	stale   chan struct{}
	encoded atomic.Pointer[map[string][]byte]
	// mistakes are those in Istio's settings, which would otherwise be logged with each view.
	mistakes logonce.Set[string]
}

// watchCluster returns once there is a first view, so that a controller that starts never tells of an empty cluster.
func watchCluster(ctx context.Context, client kubernetes.Interface, istioNamespace string, changed func()) *clusterViews {
	ownedByNoSink := func(options *metav1.ListOptions) { options.LabelSelector = "!" + translate.LabelSink }
	onlyViews := func(options *metav1.ListOptions) { options.LabelSelector = labelClusterView }
	istioClient := istioclient.NewForConfigOrDie(injection.GetConfig(ctx))
	written := coreinformers.NewFilteredConfigMapInformer(client, metav1.NamespaceAll, 0, nil, onlyViews)
	v := &clusterViews{
		client:          client,
		istioNamespace:  istioNamespace,
		pods:            cache.NewSharedIndexInformer(podSource(client), &corev1.Pod{}, 0, nil),
		services:        coreinformers.NewServiceInformer(client, metav1.NamespaceAll, 0, nil),
		serviceEntries:  istioinformers.NewFilteredServiceEntryInformer(istioClient, metav1.NamespaceAll, 0, nil, ownedByNoSink),
		namespaces:      coreinformers.NewNamespaceInformer(client, 0, nil),
		istioConfigMaps: coreinformers.NewConfigMapInformer(client, istioNamespace, 0, nil),
		written:         corelisters.NewConfigMapLister(written.GetIndexer()),
		stale:           make(chan struct{}, 1),
	}
	var hasNoIstio atomic.Bool
	err := errors.Join(
		v.pods.SetTransform(summarize(clusterview.SummarizePod)),
		v.services.SetTransform(summarize(clusterview.SummarizeService)),
		v.serviceEntries.SetTransform(summarize(clusterview.SummarizeServiceEntry)),
		// Istio may be installed later, and a cluster with only sources needs none.
		v.serviceEntries.SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *cache.Reflector, err error) {
			if apierrors.IsNotFound(err) {
				hasNoIstio.Store(true)
			} else {
				cache.DefaultWatchErrorHandler(ctx, reflector, err)
			}
		}),
	)
	if err != nil {
		logging.FromContext(ctx).Panicw("An informer has started too early", "error", err)
	}
	for _, informer := range []cache.SharedIndexInformer{v.pods, v.services, v.serviceEntries, v.namespaces, v.istioConfigMaps} {
		workload.Handle(ctx, informer, controller.HandleAll(v.markStale))
		go informer.RunWithContext(ctx)
	}
	go written.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), v.pods.HasSynced, v.services.HasSynced, v.namespaces.HasSynced, v.istioConfigMaps.HasSynced,
		written.HasSynced, func() bool { return v.serviceEntries.HasSynced() || hasNoIstio.Load() })
	v.refresh(ctx)
	go v.keepFresh(ctx, changed)
	return v
}

func (v *clusterViews) markStale(any) {
	select {
	case v.stale <- struct{}{}:
	default:
	}
}

// keepFresh takes in a first change at once, and those that follow it after viewPeriod.
func (v *clusterViews) keepFresh(ctx context.Context, changed func()) {
	for {
		select {
		case <-v.stale:
		case <-ctx.Done():
			return
		}
		if v.refresh(ctx) {
			changed()
		}
		select {
		case <-time.After(viewPeriod):
		case <-ctx.Done():
			return
		}
	}
}

// podSource lists pods page by page, and keeps little of each. Where the API server can't stream them, an informer
// would otherwise hold all pods whole before it summarizes the first.
func podSource(client kubernetes.Interface) *cache.ListWatch {
	pods := client.CoreV1().Pods(metav1.NamespaceAll)
	return &cache.ListWatch{
		WatchFuncWithContext: pods.Watch,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.ResourceVersion = "" // The API server's cache may answer with one page.
			options.Limit = podsPerPage
			page, err := pods.List(ctx, options)
			if err != nil {
				return nil, err
			}
			for i := range page.Items {
				page.Items[i] = clusterview.TrimPod(&page.Items[i])
			}
			return page, nil
		},
	}
}

// summarize lets through what is a summary already, as an informer may transform an object twice.
func summarize[T metav1.Object](summaryOf func(T) *clusterview.Summary) cache.TransformFunc {
	return func(cached any) (any, error) {
		if object, isWhole := cached.(T); isWhole {
			return summaryOf(object), nil
		}
		return cached, nil
	}
}

func contentsOf[T metav1.Object](informer cache.SharedIndexInformer) (objects []T) {
	for _, cached := range informer.GetStore().List() {
		objects = append(objects, cached.(T))
	}
	return objects
}

// refresh reports whether the view has changed.
func (v *clusterViews) refresh(ctx context.Context) bool {
	view, err := clusterview.Objects{
		Pods:            contentsOf[*clusterview.Summary](v.pods),
		Services:        contentsOf[*clusterview.Summary](v.services),
		ServiceEntries:  contentsOf[*clusterview.Summary](v.serviceEntries),
		Namespaces:      contentsOf[*corev1.Namespace](v.namespaces),
		IstioNamespace:  v.istioNamespace,
		IstioConfigMaps: contentsOf[*corev1.ConfigMap](v.istioConfigMaps),
	}.View()
	v.logMistake(ctx, err)
	encoded, err := view.Encode()
	if err != nil {
		logging.FromContext(ctx).Panicw("The view of the cluster can't be encoded", "error", err)
	}
	before := v.encoded.Swap(&encoded)
	return before == nil || !maps.EqualFunc(*before, encoded, bytes.Equal)
}

func (v *clusterViews) logMistake(ctx context.Context, err error) {
	if err == nil {
		v.mistakes.EndAllBut()
		return
	}
	v.mistakes.EndAllBut(err.Error())
	if v.mistakes.Begin(err.Error()) {
		logging.FromContext(ctx).Warnw("Some of Istio's settings can't be read, so the sinks assume its defaults", "error", err)
	}
}

func (v *clusterViews) ensure(ctx context.Context, w workload.Workload, share clusterview.Share) error {
	data, err := clusterview.WithShare(*v.encoded.Load(), share)
	if err != nil {
		return fmt.Errorf("encoding the view of the cluster: %w", err)
	}
	want := &corev1.ConfigMap{ObjectMeta: w.Meta(clusterview.ConfigMapName(w.Name())), BinaryData: data}
	want.Labels[labelClusterView] = "true"
	_, err = workload.Ensure(ctx, v.written.ConfigMaps(want.Namespace), v.client.CoreV1().ConfigMaps(want.Namespace), want,
		func(have, want *corev1.ConfigMap) { have.BinaryData = want.BinaryData })
	if err != nil {
		return fmt.Errorf("reconciling the view of the cluster: %w", err)
	}
	return nil
}
