// Package v1alpha1 holds the types that the kinds share.
//
// +kubebuilder:object:generate=true
package v1alpha1
