package reconciler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	istioclient "istio.io/client-go/pkg/clientset/versioned"
	istioinformers "istio.io/client-go/pkg/informers/externalversions/networking/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/podwatch"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sinkinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/istiosink"
	claiminformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/serviceclaim"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const (
	labelClusterView = translate.Domain + "/cluster-view"
	// viewPeriod bounds the writes that a cluster's churn causes.
	viewPeriod = time.Second
)

// clusterViews watches what sinks must know of the cluster, and keeps it in a ConfigMap for each of them.
type clusterViews struct {
	client         kubernetes.Interface
	istio          installation
	istioNamespace string
	// These three hold a clusterview.Summary for each object.
	pods, services, serviceEntries cache.SharedIndexInformer
	namespaces, istioConfigMaps    cache.SharedIndexInformer
	// claims and sinks have the podSelectors.
	claims, sinks cache.SharedIndexInformer
	departed      departedPods
	written       corelisters.ConfigMapLister

	// stale has an item while the view lacks a change in the caches.
	stale   chan struct{}
	encoded atomic.Pointer[map[string][]byte]
	// completed makes the first view that has the podSelectors, whose caches are filled only after watchCluster.
	completed sync.Once
	// mu lets one refresh run at a time.
	mu sync.Mutex
	// mistakes are those in Istio's settings, which would otherwise be logged with each view.
	mistakes logonce.Set[string]
}

// watchCluster returns once its caches are filled, so that a controller that starts never tells of an empty cluster.
func watchCluster(ctx context.Context, client kubernetes.Interface, istio installation, istioNamespace string, changed func()) *clusterViews {
	ownedByNoSink := func(options *metav1.ListOptions) { options.LabelSelector = "!" + translate.LabelSink }
	onlyViews := func(options *metav1.ListOptions) { options.LabelSelector = labelClusterView }
	istioClient := istioclient.NewForConfigOrDie(injection.GetConfig(ctx))
	written := coreinformers.NewFilteredConfigMapInformer(client, metav1.NamespaceAll, 0, nil, onlyViews)
	pods, podsErr := podwatch.NewInformer(client.CoreV1().Pods(metav1.NamespaceAll), func(error) {}) // The informer logs it.
	v := &clusterViews{
		claims:          claiminformer.Get(ctx).Informer(),
		sinks:           sinkinformer.Get(ctx).Informer(),
		client:          client,
		istio:           istio,
		istioNamespace:  istioNamespace,
		pods:            pods,
		services:        coreinformers.NewServiceInformer(client, metav1.NamespaceAll, 0, nil),
		serviceEntries:  istioinformers.NewFilteredServiceEntryInformer(istioClient, metav1.NamespaceAll, 0, nil, ownedByNoSink),
		namespaces:      coreinformers.NewNamespaceInformer(client, 0, nil),
		istioConfigMaps: coreinformers.NewConfigMapInformer(client, istioNamespace, 0, nil),
		written:         corelisters.NewConfigMapLister(written.GetIndexer()),
		stale:           make(chan struct{}, 1),
	}
	var hasNoIstio atomic.Bool
	err := errors.Join(
		podsErr,
		v.services.SetTransform(clusterview.Summarize(clusterview.SummarizeService)),
		v.serviceEntries.SetTransform(clusterview.Summarize(clusterview.SummarizeServiceEntry)),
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
	workload.Handle(ctx, v.pods, v.departed.handler(v.markStale))
	workload.Handle(ctx, v.claims, workload.OnClaimChange(func(claim *sinks.ServiceClaim) { v.markStale(claim) }))
	workload.Handle(ctx, v.sinks, controller.HandleAll(v.markStale))
	workload.Handle(ctx, istio.deployments.Informer(), controller.HandleAll(v.markStale))
	workload.Handle(ctx, istio.configMaps.Informer(), controller.HandleAll(v.markStale))
	go written.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), v.pods.HasSynced, v.services.HasSynced, v.namespaces.HasSynced, v.istioConfigMaps.HasSynced,
		written.HasSynced, func() bool { return v.serviceEntries.HasSynced() || hasNoIstio.Load() })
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

func contentsOf[T metav1.Object](informer cache.SharedIndexInformer) (objects []T) {
	for _, cached := range informer.GetStore().List() {
		objects = append(objects, cached.(T))
	}
	return objects
}

// refresh reports whether the view has changed.
func (v *clusterViews) refresh(ctx context.Context) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	mode, _, modeErr := v.istio.mode()
	view, err := clusterview.Objects{
		Mode:            mode,
		PodSelectors:    v.podSelectors(),
		Pods:            append(contentsOf[*clusterview.Summary](v.pods), v.departed.list()...),
		Services:        contentsOf[*clusterview.Summary](v.services),
		ServiceEntries:  contentsOf[*clusterview.Summary](v.serviceEntries),
		Namespaces:      contentsOf[*corev1.Namespace](v.namespaces),
		IstioNamespace:  v.istioNamespace,
		IstioConfigMaps: contentsOf[*corev1.ConfigMap](v.istioConfigMaps),
	}.View()
	v.logMistake(ctx, errors.Join(err, modeErr))
	encoded, err := view.Encode()
	if err != nil {
		logging.FromContext(ctx).Panicw("The view of the cluster can't be encoded", "error", err)
	}
	before := v.encoded.Swap(&encoded)
	return before == nil || !maps.EqualFunc(*before, encoded, bytes.Equal)
}

func (v *clusterViews) podSelectors() (selectors []clusterview.PodSelector) {
	for _, claim := range contentsOf[*sinks.ServiceClaim](v.claims) {
		if claim.IsAccepted() && len(claim.Spec.PodSelector) > 0 {
			selectors = append(selectors, clusterview.NewPodSelector(claim.Namespace, claim.Spec.PodSelector))
		}
	}
	for _, sink := range contentsOf[*sinks.IstioSink](v.sinks) {
		for _, rule := range sink.Spec.Services {
			if len(rule.PodSelector) > 0 {
				selectors = append(selectors, clusterview.NewPodSelector(sink.Namespace, rule.PodSelector))
			}
		}
	}
	return selectors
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
	v.completed.Do(func() { v.refresh(ctx) })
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
