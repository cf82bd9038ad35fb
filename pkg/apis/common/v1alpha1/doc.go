// Package v1alpha1 holds the types that ConsulSource and IstioSink share.
//
// +kubebuilder:object:generate=true
package v1alpha1
