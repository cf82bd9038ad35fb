// Package v1alpha1 defines the kinds IstioSink and ServiceClaim.
//
// +kubebuilder:object:generate=true
// +groupName=sinks.knative.dev
package v1alpha1
