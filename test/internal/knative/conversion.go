package knative

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// dropConversion lets a CRD do without Knative's webhook, for which the garbage collector and the deletion of a
// namespace would wait for ever. Every version gets the stored one's schema, so that a write through another prunes nothing.
func dropConversion(object *kube.Object) error {
	crd, err := kube.Into[apiextensionsv1.CustomResourceDefinition](object)
	if err != nil || crd.Spec.Conversion == nil {
		return err
	}
	versions := crd.Spec.Versions
	stored := slices.IndexFunc(versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
	for i := range versions {
		versions[i].Schema = versions[stored].Schema
	}
	crd.Spec.Conversion = nil
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
	return err
}
