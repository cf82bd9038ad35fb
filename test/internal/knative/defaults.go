package knative

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const (
	brokerDefaults = `
metadata:
  annotations: {eventing.knative.dev/broker.class: MTChannelBasedBroker}
spec:
  config: {apiVersion: v1, kind: ConfigMap, name: config-br-default-channel, namespace: knative-eventing}
`
	deliveryDefaults = `spec: {delivery: {retry: 10, backoffPolicy: exponential, backoffDelay: PT0.2S}}`
	triggerDefaults  = `{metadata: {labels: {eventing.knative.dev/broker: %[1]q}}, spec: {broker: %[1]q}}`
	channelDefaults  = `spec: {channelTemplate: {apiVersion: messaging.knative.dev/v1, kind: InMemoryChannel}}`
)

// Default fills in what Knative's webhook would, as that doesn't run here.
func Default(object *kube.Object) error {
	var defaults []string
	switch object.GroupVersionKind().GroupKind().String() {
	case "Broker.eventing.knative.dev":
		defaults = append(defaults, brokerDefaults)
		if _, set, _ := unstructured.NestedMap(object.Object, "spec", "delivery"); !set {
			defaults = append(defaults, deliveryDefaults)
		}
	case "Trigger.eventing.knative.dev":
		broker, _, _ := unstructured.NestedString(object.Object, "spec", "broker")
		defaults = append(defaults, fmt.Sprintf(triggerDefaults, cmp.Or(broker, "default")))
	case "Channel.messaging.knative.dev":
		defaults = append(defaults, channelDefaults)
	default:
		return nil
	}
	own, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	return kube.Merge(object, append(defaults, string(own))...)
}
