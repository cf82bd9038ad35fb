// Package v1alpha1 defines the IstioSink kind.
//
// +kubebuilder:object:generate=true
// +groupName=sinks.knative.dev
package v1alpha1
