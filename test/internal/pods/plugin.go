package pods

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

// Plugin gives a pod a network of its own, as a CNI plugin does. With a nil result, the pod stays on loopback.
type Plugin func(*corev1.Pod) (*Attachment, error)

// Attachment is the network that a Plugin has made for a pod.
type Attachment struct {
	// IP is the pod's address, which this process can reach.
	IP string
	// APIServer is the host:port at which the pod reaches it.
	APIServer string
	// Start starts the pod's program in there.
	Start func(process.Spec) (*process.Process, error)
}
