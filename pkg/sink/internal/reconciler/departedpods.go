package reconciler

import (
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
)

// departedFor is how long a pod's own registration gets to fail its check in Consul, once the pod has ended.
const departedFor = 2 * time.Minute

// departedPods keeps the pods that have just ended. A killed pod leaves its registration behind, which would otherwise
// be taken for a VM and get traffic.
type departedPods struct {
	mu sync.Mutex
	// pods has the oldest first.
	pods []*clusterview.Summary
}

// handler calls changed when a pod joins the list or leaves it.
func (d *departedPods) handler(changed func(any)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		UpdateFunc: func(before, after any) {
			if after.(*clusterview.Summary).Pod == nil {
				d.add(before.(*clusterview.Summary), changed)
			}
		},
		DeleteFunc: func(last any) {
			if unknown, isUnknown := last.(cache.DeletedFinalStateUnknown); isUnknown {
				last = unknown.Obj
			}
			d.add(last.(*clusterview.Summary), changed)
		},
	}
}

func (d *departedPods) add(pod *clusterview.Summary, changed func(any)) {
	if pod.Pod == nil {
		return
	}
	defer changed(pod)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pods = append(d.pods, pod.Departed())
	time.AfterFunc(departedFor, func() {
		defer changed(pod)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.pods = d.pods[1:]
	})
}

func (d *departedPods) list() []*clusterview.Summary {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.pods)
}
