package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// The conditions of a ConsulSource, beside Ready and Deployed.
const (
	// ConditionSinkProvided is True when the sink has an address.
	ConditionSinkProvided apis.ConditionType = "SinkProvided"
	// ConditionWatching is True when the adapter reads Consul and trusts what it reads.
	ConditionWatching apis.ConditionType = "Watching"
	// ConditionDelivering is False while the sink fails events. It doesn't count towards Ready,
	// since a Broker fails an event when any one of its subscribers does.
	ConditionDelivering apis.ConditionType = "Delivering"
	// ConditionWatchingNormally is False while the adapter follows Consul in a slower or less safe way than usual.
	// It doesn't count towards Ready.
	ConditionWatchingNormally apis.ConditionType = "WatchingNormally"
)

var conditionSet = apis.NewLivingConditionSet(ConditionSinkProvided, common.ConditionDeployed, ConditionWatching)

// GetGroupVersionKind implements kmeta.OwnerRefable.
func (*ConsulSource) GetGroupVersionKind() schema.GroupVersionKind {
	return SchemeGroupVersion.WithKind("ConsulSource")
}

// GetConditionSet implements duckv1.KRShaped.
func (*ConsulSource) GetConditionSet() apis.ConditionSet { return conditionSet }

// GetStatus implements duckv1.KRShaped.
func (s *ConsulSource) GetStatus() *duckv1.Status { return &s.Status.Status }

// Manage reads and sets the source's conditions.
func (s *ConsulSourceStatus) Manage() apis.ConditionManager { return conditionSet.Manage(s) }

// MarkSink records where events go.
func (s *ConsulSourceStatus) MarkSink(sink *duckv1.Addressable) {
	s.SinkURI = sink.URL
	s.SinkCACerts = sink.CACerts
	s.SinkAudience = sink.Audience
	s.Manage().MarkTrue(ConditionSinkProvided)
}

// MarkNoSink records why events have nowhere to go.
func (s *ConsulSourceStatus) MarkNoSink(cause error) {
	s.SinkURI = nil
	s.SinkCACerts = nil
	s.SinkAudience = nil
	s.Manage().MarkFalse(ConditionSinkProvided, "SinkNotFound", "%v", cause)
}
