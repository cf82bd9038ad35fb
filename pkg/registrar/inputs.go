package registrar

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/podwatch"
	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/plan"
)

// grantPatience covers the moment that a new RoleBinding takes to count.
const grantPatience = 3 * time.Second

// inputs watches the plan, and the pods in its namespaces. It calls changed after each change of either.
type inputs struct {
	core     coreclient.CoreV1Interface
	changed  func()
	watching sync.WaitGroup
	// planned is closed once there is a plan.
	planned chan struct{}

	mu sync.Mutex
	// plan is nil until one has been read. The last one stays while there is none.
	plan       *plan.Plan
	planErr    error
	namespaces map[string]*podWatch
}

// podWatch follows the pods of one namespace. The lock of inputs guards err.
type podWatch struct {
	informer cache.SharedIndexInformer
	stop     context.CancelFunc
	began    time.Time
	err      error
}

// view is the cluster at one moment.
type view struct {
	plan *plan.Plan
	// pods has only the namespaces whose pods are all known. unseen tells why not, for those where that is a fault.
	pods   map[string][]*clusterview.Summary
	unseen map[string]error
}

// watch works until the context ends.
func (in *inputs) watch(ctx context.Context, name types.NamespacedName) {
	defer in.watching.Wait()
	configMaps := in.core.ConfigMaps(name.Namespace)
	selector := fields.OneTermEqualSelector("metadata.name", name.Name).String()
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &corev1.ConfigMap{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				list, err := configMaps.List(ctx, metav1.ListOptions{FieldSelector: selector}) // A cached one may lack a new claim.
				in.notePlanError(err)
				return list, err
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				options.FieldSelector = selector
				return configMaps.Watch(ctx, options)
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { in.setPlan(ctx, object.(*corev1.ConfigMap)) },
			UpdateFunc: func(_, object any) { in.setPlan(ctx, object.(*corev1.ConfigMap)) },
		},
	})
	informer.RunWithContext(ctx)
}

func (in *inputs) notePlanError(err error) {
	defer in.changed()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.planErr = err
}

func (in *inputs) setPlan(ctx context.Context, configMap *corev1.ConfigMap) {
	next, err := plan.Decode(configMap)
	in.notePlanError(err)
	if err != nil {
		return
	}
	defer in.changed()
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.plan == nil {
		close(in.planned)
	}
	in.plan = &next
	wanted := next.Namespaces()
	for namespace, w := range in.namespaces {
		if !wanted.Has(namespace) {
			w.stop()
			delete(in.namespaces, namespace)
		}
	}
	for namespace := range wanted {
		if in.namespaces[namespace] == nil {
			in.namespaces[namespace] = in.watchPods(ctx, namespace)
		}
	}
}

func (in *inputs) watchPods(ctx context.Context, namespace string) *podWatch {
	ctx, stop := context.WithCancel(ctx)
	w := &podWatch{stop: stop, began: time.Now()}
	informer, err := podwatch.NewInformer(in.core.Pods(namespace), func(err error) {
		defer in.changed()
		in.mu.Lock()
		defer in.mu.Unlock()
		w.err = err
	})
	w.informer = informer
	_, handlerErr := informer.AddEventHandler(controller.HandleAll(func(any) { in.changed() }))
	if err := errors.Join(err, handlerErr); err != nil {
		logging.FromContext(ctx).Panicw("An informer has started too early", zap.Error(err))
	}
	in.watching.Go(func() { informer.RunWithContext(ctx) })
	in.watching.Go(func() {
		if cache.WaitFor(ctx, "", informer.HasSyncedChecker()) {
			in.changed()
		}
	})
	return w
}

// services names those whose pods are registered one by one. It needs a plan.
func (in *inputs) services() sets.Set[string] {
	in.mu.Lock()
	defer in.mu.Unlock()
	services := sets.New[string]()
	for _, claim := range in.plan.Claims {
		if claim.Gateway == "" {
			services.Insert(claim.Service)
		}
	}
	return services
}

// current fails while there has been no plan, if it knows why.
func (in *inputs) current(now time.Time) (view, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.plan == nil {
		return view{}, in.planErr
	}
	v := view{plan: in.plan, pods: map[string][]*clusterview.Summary{}, unseen: map[string]error{}}
	for namespace, w := range in.namespaces {
		switch {
		case w.err == nil && w.informer.HasSynced():
			v.pods[namespace] = nil
			for _, pod := range w.informer.GetStore().List() {
				v.pods[namespace] = append(v.pods[namespace], pod.(*clusterview.Summary))
			}
		case w.err != nil && now.Sub(w.began) > grantPatience:
			v.unseen[namespace] = w.err
		}
	}
	return v, nil
}
