package helm

import (
	"path"

	"github.com/google/go-cmp/cmp"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// Keep has the annotations by which Helm and Argo CD leave an object in place.
var Keep = map[string]string{"helm.sh/resource-policy": "keep", "argocd.argoproj.io/sync-options": "Prune=false,Delete=false"}

// ID gives an object's kind, namespace and name, with slashes between them.
func ID(object *kube.Object) string {
	return path.Join(object.GetKind(), object.GetNamespace(), object.GetName())
}

// Diff describes how a render differs from a manifest, and is empty if it doesn't. Two things don't count: the annotations
// in Keep, and the manifest's namespace eventing-consul, which Helm makes before it reads a chart.
func Diff(manifest, render []*kube.Object) string {
	want := byID(manifest)
	delete(want, "Namespace/eventing-consul")
	return cmp.Diff(want, byID(render))
}

// byID has lists, so that an object that appears twice is a difference.
func byID(objects []*kube.Object) map[string][]*kube.Object {
	index := map[string][]*kube.Object{}
	for _, object := range objects {
		index[ID(object)] = append(index[ID(object)], withoutKeep(object))
	}
	return index
}

func withoutKeep(object *kube.Object) *kube.Object {
	annotations := object.GetAnnotations()
	for key := range Keep {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	object = object.DeepCopy()
	object.SetAnnotations(annotations)
	return object
}
