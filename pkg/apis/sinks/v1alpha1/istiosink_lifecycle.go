package v1alpha1

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// The conditions of an IstioSink, beside Ready and Deployed.
const (
	// ConditionWriting is True when the sink has read its entries back and can write to Istio.
	ConditionWriting apis.ConditionType = "Writing"
	// ConditionSourcesFound is False while none of the listed ConsulSources exists.
	ConditionSourcesFound apis.ConditionType = "SourcesFound"
	// ConditionEventPoliciesReady is False while an EventPolicy that applies to the sink can't be put in force.
	ConditionEventPoliciesReady apis.ConditionType = "EventPoliciesReady"
	// ConditionReceiving is False while senders can't be checked, or a listed source's events are forbidden.
	// It doesn't count towards Ready.
	ConditionReceiving apis.ConditionType = "Receiving"
	// ConditionSourcesHeard is False while a listed source's listings don't arrive. It doesn't count towards Ready.
	ConditionSourcesHeard apis.ConditionType = "SourcesHeard"
	// ConditionRemovalsApplied is False while a mass removal is held. It doesn't count towards Ready.
	ConditionRemovalsApplied apis.ConditionType = "RemovalsApplied"
	// ConditionChangesApplied is False while the sink is paused. It doesn't count towards Ready.
	ConditionChangesApplied apis.ConditionType = "ChangesApplied"
	// ConditionClaimsServed is there while some namespace has a claim, and is False while the sink can't work in one.
	// It doesn't count towards Ready.
	ConditionClaimsServed apis.ConditionType = "ClaimsServed"
	// ConditionIstiodConnected is there while the output is MCP, and is False while no istiod follows the sink or one lags.
	// It doesn't count towards Ready.
	ConditionIstiodConnected apis.ConditionType = "IstiodConnected"
	// ConditionOutputChanged is there while the sink serves MCP, and is False while it keeps an old output up to date.
	// It doesn't count towards Ready.
	ConditionOutputChanged apis.ConditionType = "OutputChanged"
	// ConditionAmbientServed is there, and False, where the output is MCP and the mesh has ambient mode, which ignores that.
	// It doesn't count towards Ready.
	ConditionAmbientServed apis.ConditionType = "AmbientServed"
)

var conditionSet = apis.NewLivingConditionSet(common.ConditionDeployed, ConditionWriting, ConditionSourcesFound, ConditionEventPoliciesReady)

// GetGroupVersionKind implements kmeta.OwnerRefable.
func (*IstioSink) GetGroupVersionKind() schema.GroupVersionKind {
	return SchemeGroupVersion.WithKind("IstioSink")
}

// GetConditionSet implements duckv1.KRShaped.
func (*IstioSink) GetConditionSet() apis.ConditionSet { return conditionSet }

// GetStatus implements duckv1.KRShaped.
func (s *IstioSink) GetStatus() *duckv1.Status { return &s.Status.Status }

// Manage reads and sets the sink's conditions.
func (s *IstioSinkStatus) Manage() apis.ConditionManager { return conditionSet.Manage(s) }

// In gives the source's full name, as listed by a sink in that namespace.
func (s Source) In(sinkNamespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(s.Namespace, sinkNamespace), Name: string(s.Name)}
}
