package v1alpha1

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
)

// The conditions of a ServiceClaim, beside Ready.
const (
	// ConditionAccepted is True when the sink delegates the service to the claim's namespace, and no earlier claim is in the way.
	ConditionAccepted apis.ConditionType = "Accepted"
	// ConditionSinkReady is False while the sink doesn't run, or can't work in the claim's namespace.
	ConditionSinkReady apis.ConditionType = "SinkReady"
	// ConditionApplied is True when the service's entries are in the claim's namespace, with the claim's settings.
	ConditionApplied apis.ConditionType = "Applied"
	// ConditionRegistered is there while the claim has register, and is True when Consul has its instances.
	ConditionRegistered apis.ConditionType = "Registered"
	// ConditionSinkCurrent is False while the sink is paused, or doesn't hear of Consul. It doesn't count towards Ready.
	ConditionSinkCurrent apis.ConditionType = "SinkCurrent"
)

var claimConditionSet = apis.NewLivingConditionSet(ConditionAccepted, ConditionSinkReady, ConditionApplied)

// GetGroupVersionKind implements kmeta.OwnerRefable.
func (*ServiceClaim) GetGroupVersionKind() schema.GroupVersionKind {
	return SchemeGroupVersion.WithKind("ServiceClaim")
}

// GetConditionSet implements duckv1.KRShaped.
func (*ServiceClaim) GetConditionSet() apis.ConditionSet { return claimConditionSet }

// GetStatus implements duckv1.KRShaped.
func (c *ServiceClaim) GetStatus() *duckv1.Status { return &c.Status.Status }

// Manage reads and sets the claim's conditions.
func (s *ServiceClaimStatus) Manage() apis.ConditionManager { return claimConditionSet.Manage(s) }

// SinkName gives the full name of the claim's IstioSink.
func (c *ServiceClaim) SinkName() types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(c.Spec.Sink.Namespace, c.Namespace), Name: string(c.Spec.Sink.Name)}
}

// ServiceName gives the claimed service's name as events spell it.
func (c *ServiceClaim) ServiceName() string {
	return strings.ToLower(strings.TrimSpace(c.Spec.Service))
}

// IsAccepted reports whether the controller has admitted the claim.
func (c *ServiceClaim) IsAccepted() bool { return c.Status.GetCondition(ConditionAccepted).IsTrue() }

// Reasons of the condition Accepted that say nothing against the claim itself.
const (
	// ReasonAwaitingMatch means that the sink has yet to judge a delegation's match.
	ReasonAwaitingMatch = "AwaitingMatch"
	ReasonSinkNotFound  = "SinkNotFound"
)

// AwaitsMatch reports whether the claim's verdict waits for the sink to judge a match.
func (c *ServiceClaim) AwaitsMatch() bool {
	return c.Status.GetCondition(ConditionAccepted).GetReason() == ReasonAwaitingMatch
}

// FirstPort gives the port that callers dial, or 0 while that isn't known.
func (c *ServiceClaim) FirstPort() Port {
	if c.Spec.Port != 0 || len(c.Status.Hosts) == 0 || len(c.Status.Hosts[0].Ports) == 0 {
		return c.Spec.Port
	}
	return Port(c.Status.Hosts[0].Ports[0].Port)
}

// Settings gives what the claim chooses, in the form of a rule's settings.
func (s ServiceClaimSpec) Settings() Settings {
	return Settings{
		Port: s.Port, Protocol: s.Protocol, Ports: s.Ports, ExtraPorts: s.ExtraPorts, PodSelector: s.PodSelector, PodPort: s.PodPort,
		ExportTo: s.ExportTo, ServiceAccount: s.ServiceAccount, SubjectAltNames: s.SubjectAltNames,
		Health: s.Health, Labels: s.Labels, EntryMetadata: s.EntryMetadata,
	}
}
