package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// defaultDelivery is what Knative's webhook gives a Broker.
var defaultDelivery = delivery{Retry: 10, BackoffPolicy: "exponential", BackoffDelay: "PT0.2S"}

// resource is what the stand-in reads of a Broker or a Trigger.
type resource struct {
	Spec spec `json:"spec"`
}

type spec struct {
	Broker string `json:"broker"`
	Filter struct {
		Attributes map[string]string `json:"attributes"`
	} `json:"filter"`
	Filters    []eventfilter.Filter `json:"filters"`
	Subscriber destination          `json:"subscriber"`
	Delivery   *delivery            `json:"delivery"`
}

type delivery struct {
	Retry          int          `json:"retry"`
	BackoffPolicy  string       `json:"backoffPolicy"`
	BackoffDelay   string       `json:"backoffDelay"`
	Timeout        string       `json:"timeout"`
	DeadLetterSink *destination `json:"deadLetterSink"`
}

type destination struct {
	Ref *corev1.ObjectReference `json:"ref"`
	URI string                  `json:"uri"`
}

type status struct {
	ObservedGeneration int64            `json:"observedGeneration"`
	Conditions         []kube.Condition `json:"conditions"`
	Address            *address         `json:"address,omitempty"`
	SubscriberURI      string           `json:"subscriberUri,omitempty"`
}

type address struct {
	Name string `json:"name,omitempty"`
	URL  string `json:"url"`
}

// failure is an error with a reason for the Ready condition.
type failure struct {
	reason string
	error
}

func newStatus(object *kube.Object, err error) status {
	ready := kube.Condition{Type: "Ready", Status: "True", Message: disclaimer}
	if err != nil {
		cause := failure{reason: "Invalid"}
		errors.As(err, &cause)
		ready.Status, ready.Reason, ready.Message = "False", cause.reason, err.Error()
	}
	return status{ObservedGeneration: object.GetGeneration(), Conditions: []kube.Condition{ready}}
}

// resolve returns a destination's URL. A URI beside a reference is relative to it.
func (c *controller) resolve(ctx context.Context, namespace string, d destination) (string, error) {
	var base string
	if d.Ref != nil {
		var err error
		if base, err = c.addressOf(ctx, cmp.Or(d.Ref.Namespace, namespace), d.Ref); err != nil {
			return "", err
		}
	}
	resolved, err := url.Parse(base)
	if err == nil {
		resolved, err = resolved.Parse(d.URI)
	}
	if err != nil {
		return "", err
	}
	if !resolved.IsAbs() {
		return "", errors.New("the destination has no address")
	}
	return resolved.String(), nil
}

func (c *controller) addressOf(ctx context.Context, namespace string, ref *corev1.ObjectReference) (string, error) {
	resource, _ := meta.UnsafeGuessKindToResource(ref.GroupVersionKind())
	object, err := c.lister(ctx, resource).ByNamespace(namespace).Get(ref.Name)
	if err != nil {
		return "", err
	}
	if ref.APIVersion == "v1" && ref.Kind == "Service" {
		return fmt.Sprintf("http://%s.%s.svc.cluster.local", ref.Name, namespace), nil
	}
	url, _, err := unstructured.NestedString(object.(*kube.Object).Object, "status", "address", "url")
	return url, err
}
