// Package pods is a tiny kubelet: it runs the container of each Pod as a process.
//
// A pod gets a loopback address of its own, which it learns from LISTEN_HOST, so that it can use
// its ports as declared. Its volumes are folders, and each mount path in its arguments and variables
// is rewritten to match. KUBECONFIG carries its ServiceAccount, and HTTP_PROXY reaches Services.
package pods

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/nameserver"
)

// PauseImage runs nothing, for a pod that only has to be Ready and have an address.
const PauseImage = "pause"

// Image is the program that stands for a container image.
type Image struct {
	Path string
	// Args and Env come before the container's own.
	Args, Env []string
	// Isolated gives each pod a network namespace, for a program that ignores LISTEN_HOST.
	Isolated bool
	// Admitted are further loopback addresses that an isolated pod can reach.
	Admitted []string
}

// Runner runs the pods of a cluster.
type Runner struct {
	// DNS answers the pods' look-ups.
	DNS *nameserver.Server

	cluster    *kube.Cluster
	dir        string
	proxy      string
	secrets    corelisters.SecretLister
	configMaps corelisters.ConfigMapLister
	running    sync.WaitGroup
	stop       func()

	mu      sync.Mutex
	images  map[string]Image
	plugins map[string]Plugin
	workers map[types.UID]*worker
}

// Start runs pods until Stop, with their files under dir. proxy is the cluster proxy's host:port.
func Start(ctx context.Context, dir string, cluster *kube.Cluster, proxy string) (*Runner, error) {
	dns, err := nameserver.Start()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, dns.Stop)
	factory := informers.NewSharedInformerFactory(cluster.Client, 0)
	core := factory.Core().V1()
	r := &Runner{
		DNS:        dns,
		cluster:    cluster,
		dir:        dir,
		proxy:      proxy,
		secrets:    core.Secrets().Lister(),
		configMaps: core.ConfigMaps().Lister(),
		stop:       cancel,
		images:     map[string]Image{PauseImage: {Path: "sleep", Args: []string{"infinity"}}},
		plugins:    map[string]Plugin{},
		workers:    map[types.UID]*worker{},
	}
	_, podsErr := core.Pods().Informer().AddEventHandler(onChange(func(pod metav1.Object, gone bool) {
		r.podChanged(ctx, pod.(*corev1.Pod), gone)
	}))
	_, secretsErr := core.Secrets().Informer().AddEventHandler(onChange(r.contentChanged))
	_, configMapsErr := core.ConfigMaps().Informer().AddEventHandler(onChange(r.contentChanged))
	if err := errors.Join(podsErr, secretsErr, configMapsErr); err != nil {
		cancel()
		return nil, err
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return r, nil
}

// Stop kills every pod's process.
func (r *Runner) Stop() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.running.Wait()
}

// AddImage says which program stands for an image. A pod with an unknown image stays pending.
func (r *Runner) AddImage(name string, image Image) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.images[name] = image
}

func (r *Runner) image(name string) (Image, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	image, ok := r.images[name]
	return image, ok
}

// SetPlugin has a plugin connect the pods that start in a namespace from now on.
func (r *Runner) SetPlugin(namespace string, plugin Plugin) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.plugins[namespace] = plugin
}

func (r *Runner) plugin(namespace string) Plugin {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.plugins[namespace]
}

func (r *Runner) podChanged(ctx context.Context, pod *corev1.Pod, gone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isElsewhere := pod.Spec.NodeName != "" && pod.Spec.NodeName != nodeName
	if ctx.Err() != nil || isElsewhere {
		return
	}
	w, known := r.workers[pod.UID]
	if !known {
		w = newWorker(r, pod, filepath.Join(r.dir, pod.Namespace, pod.Name))
		r.workers[pod.UID] = w
		r.running.Go(func() { w.run(ctx) })
	}
	if gone || pod.DeletionTimestamp != nil {
		w.markDeleted()
	}
	if gone {
		delete(r.workers, pod.UID)
	}
}

func (r *Runner) contentChanged(object metav1.Object, _ bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range r.workers {
		if w.pod.Namespace == object.GetNamespace() {
			w.wake()
		}
	}
}

func onChange(handle func(object metav1.Object, gone bool)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { handle(object.(metav1.Object), false) },
		UpdateFunc: func(_, object any) { handle(object.(metav1.Object), false) },
		DeleteFunc: func(object any) {
			if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = tombstone.Obj
			}
			handle(object.(metav1.Object), true)
		},
	}
}
