package sink

import (
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// The labels and annotations by which a sink's objects say what they stand for.
const (
	// LabelSink names the IstioSink that owns the object.
	LabelSink = translate.LabelSink
	// LabelSinkNamespace is that sink's namespace, on the objects that are in another one.
	LabelSinkNamespace = translate.LabelSinkNamespace
	// LabelService holds the ServiceLabel of the object's service.
	LabelService = translate.LabelService
	// AnnotationService is the service's exact lower-cased name.
	AnnotationService = translate.AnnotationService
	// AnnotationSource lists sources as namespace/name, with commas between them.
	AnnotationSource = translate.AnnotationSource
	// AnnotationNode and AnnotationInstance name the instance of a WorkloadEntry.
	AnnotationNode     = translate.AnnotationNode
	AnnotationInstance = translate.AnnotationInstance
)

// Owns reports whether an object's labels make it the sink's.
func Owns(sink *sinks.IstioSink, object metav1.Object) bool {
	return translate.SinkOf(object) == types.NamespacedName{Namespace: sink.Namespace, Name: sink.Name}
}

// ServiceLabel gives a service's name, rewritten where that is no label value.
func ServiceLabel(service string) string { return translate.ServiceLabel(service) }

// TargetPort gives the port of an endpoint that Istio sends a host's port to, from the ports that the endpoint names.
func TargetPort(port *networking.ServicePort, named map[string]uint32) uint32 {
	return translate.TargetPort(port, named)
}

// InlineEntries gives the endpoints that a sink's ServiceEntries list, in the form of WorkloadEntries.
// It leaves out those that are among the objects too.
func InlineEntries(hosts []*istio.ServiceEntry, objects []*istio.WorkloadEntry) []*istio.WorkloadEntry {
	return translate.InlineEntries(hosts, objects)
}

// SelectsPods reports whether a host has the pods of its service's podSelector.
func SelectsPods(host *istio.ServiceEntry) bool { return translate.Host{Entry: host}.SelectsPods() }

// MayBeDynamic reports whether a port looks like one that a scheduler has handed out, unless several machines share it.
func MayBeDynamic(port int) bool { return translate.MayBeDynamic(port) }
