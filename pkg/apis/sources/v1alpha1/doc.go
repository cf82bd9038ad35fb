// Package v1alpha1 defines the ConsulSource kind.
//
// +kubebuilder:object:generate=true
// +groupName=sources.knative.dev
package v1alpha1
