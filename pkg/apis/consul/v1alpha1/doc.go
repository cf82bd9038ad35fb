// Package v1alpha1 defines the ConsulRegistrar kind.
//
// +kubebuilder:object:generate=true
// +groupName=consul.knative.dev
package v1alpha1
