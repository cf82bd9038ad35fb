package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SchemeGroupVersion is the API group and version of ConsulRegistrar.
var SchemeGroupVersion = schema.GroupVersion{Group: "consul.knative.dev", Version: "v1alpha1"}

// Resource qualifies a resource name with this API group.
func Resource(resource string) schema.GroupResource {
	return SchemeGroupVersion.WithResource(resource).GroupResource()
}

// AddToScheme registers ConsulRegistrar with a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &ConsulRegistrar{}, &ConsulRegistrarList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
