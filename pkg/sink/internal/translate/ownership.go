package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Domain is the bridge's own part of the label and annotation keys.
const Domain = "consul.knative.dev"

// Labels in the metadata of every object.
const (
	// LabelSink names the IstioSink that owns the object.
	LabelSink = Domain + "/sink"
	// LabelService is the service's name, rewritten where that is no label value.
	LabelService = Domain + "/service"
)

// LabelSinkNamespace is the owner's namespace, on the objects that are in another one.
const LabelSinkNamespace = Domain + "/sink-namespace"

// Annotations that say what an object stands for. The sink rebuilds its memory from them.
const (
	// AnnotationService is the service's exact lower-cased name.
	AnnotationService = Domain + "/service"
	// AnnotationSource lists sources as namespace/name, with commas between them.
	AnnotationSource   = Domain + "/source"
	AnnotationNode     = Domain + "/node"
	AnnotationInstance = Domain + "/instance"
	// annotationDroppedPort is the last old port that a host has let go.
	annotationDroppedPort = Domain + "/dropped-port"
	// annotationSharedAddress marks a host that keeps its selector, because its instances have shared an address.
	annotationSharedAddress = Domain + "/shared-address"
	// annotationInline marks the hosts of a service for which Auto has chosen inline endpoints, whatever form they have just now.
	annotationInline = Domain + "/inline"
	// annotationProtocols records the settings that a host's main protocol was chosen under, unless they are the defaults.
	annotationProtocols = Domain + "/protocol-settings"
	// annotationMatched lists the matches of rules that hold for a host's service.
	annotationMatched = Domain + "/matched"
	// annotationManaged lists the annotations that entryMetadata has set, so that they can be taken off again.
	annotationManaged = Domain + "/managed-annotations"
)

// Labels in a WorkloadEntry's spec, by which ServiceEntries select it.
const (
	labelBackend    = Domain + "/backend"
	labelDatacenter = Domain + "/datacenter"
	labelUnsplit    = Domain + "/unsplit"
	// labelAlias marks the entries that one instance has for the addresses behind the Consul name that it registered.
	labelAlias      = Domain + "/alias"
	labelTagPrefix  = "tag." + Domain + "/"
	labelPortPrefix = "port." + Domain + "/"
	present         = "true"
)

// Labels of an inline endpoint alone, which has no metadata to say what it stands for.
const (
	labelEntry  = Domain + "/entry"
	labelSource = Domain + "/source"
)

// OwnsAnnotation tells the sink's annotations on an object from those that others add.
func OwnsAnnotation(object metav1.Object, key string) bool {
	return strings.HasPrefix(key, Domain+"/") || slices.Contains(strings.Split(object.GetAnnotations()[annotationManaged], ","), key)
}

// SinkOf names the IstioSink that an object's labels give it to. The name is empty where they give it to none.
func SinkOf(object metav1.Object) types.NamespacedName {
	labels := object.GetLabels()
	return types.NamespacedName{Namespace: cmp.Or(labels[LabelSinkNamespace], object.GetNamespace()), Name: labels[LabelSink]}
}

// Owners gives the owner references that the deletion policy asks for.
func Owners(sink *sinks.IstioSink) []metav1.OwnerReference {
	if fold(sink.Spec.DeletionPolicy) != "delete" || sink.UID == "" {
		return nil
	}
	return []metav1.OwnerReference{{APIVersion: sinks.SchemeGroupVersion.String(), Kind: sink.GetGroupVersionKind().Kind, Name: sink.Name, UID: sink.UID}}
}

// Sources gives the sources that an object stands for.
func Sources(object metav1.Object) []string {
	return strings.FieldsFunc(object.GetAnnotations()[AnnotationSource], func(r rune) bool { return r == ',' })
}

// ServiceLabel gives the value of LabelService for a service.
func ServiceLabel(service string) string { return labelValue(service) }

// EntryName gives the name of an instance's WorkloadEntry.
func (m *Mapping) EntryName(source, service, node, id string) string {
	return objectName(service, m.Sink, source, service, node, id)
}

// ServiceEntryName gives the name of a host's ServiceEntry.
func (m *Mapping) ServiceEntryName(host string) string { return objectName(host, m.Sink, host) }

func (m *Mapping) objectMeta(name, service string, sources ...string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:        name,
		Labels:      map[string]string{LabelSink: m.Sink, LabelService: ServiceLabel(service)},
		Annotations: map[string]string{AnnotationService: service, AnnotationSource: strings.Join(sources, ",")},
	}
}

// place puts an object into the service's namespace. An owner reference can't reach out of one.
func (t *translation) place(meta *metav1.ObjectMeta) {
	if meta.Namespace = t.namespace; t.namespace == t.Namespace {
		meta.OwnerReferences = t.Owners
		delete(meta.Labels, LabelSinkNamespace)
	} else {
		meta.OwnerReferences = nil
		metav1.SetMetaDataLabel(meta, LabelSinkNamespace, t.Namespace)
	}
}

// annotationText keeps a huge node name or ID from making its object too big to store.
func annotationText(text string) string {
	if len(text) <= 512 {
		return text
	}
	return fmt.Sprintf("%.512s", text)
}
