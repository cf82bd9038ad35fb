// Package v1alpha1 holds the types that the kinds share.
//
// +kubebuilder:object:generate=true
// +groupName=sources.knative.dev
package v1alpha1
