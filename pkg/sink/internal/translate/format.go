package translate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/kmap"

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
	// annotationOwnEndpoints marks a host whose endpoints are not those of the main host.
	annotationOwnEndpoints = Domain + "/own-endpoints"
	// annotationUDP marks the hosts that remain of a service whose Consul names are left to DNS, because it uses UDP.
	annotationUDP = Domain + "/udp"
	// annotationProtocols records the settings that a host's main protocol was chosen under, unless they are the defaults.
	annotationProtocols = Domain + "/protocol-settings"
	// annotationMatched lists the matches of rules that hold for a host's service.
	annotationMatched = Domain + "/matched"
	// annotationManaged lists the sink's annotations that are not under Domain, so that they can be taken off again.
	annotationManaged = Domain + "/managed-annotations"
)

// Labels in a WorkloadEntry's spec, by which ServiceEntries select it.
const (
	labelBackend    = Domain + "/backend"
	labelDatacenter = Domain + "/datacenter"
	labelUnsplit    = Domain + "/unsplit"
	// labelAlias names the instance of an entry that isn't named after it: one for an address behind the Consul name
	// that the instance registered, or one of a host with endpoints of its own.
	labelAlias = Domain + "/alias"
	// labelScope says which hosts such an endpoint of their own is for.
	labelScope      = Domain + "/scope"
	labelTagPrefix  = "tag." + Domain + "/"
	labelPortPrefix = "port." + Domain + "/"
	// labelInterimPrefix begins the label that a host selects by between two selectors that clash.
	labelInterimPrefix = "interim." + Domain + "/"
	present            = "true"
)

// Labels of an inline endpoint alone, which has no metadata to say what it stands for.
const (
	labelEntry  = Domain + "/entry"
	labelSource = Domain + "/source"
)

// Istio's metrics name an endpoint after its object, which would make a series of every instance that ever ran.
const (
	// LabelWorkloadName names a WorkloadEntry's workload. istiod reads it from the spec for ztunnel, but only from the
	// metadata for sidecars. On an inline endpoint it has no effect.
	LabelWorkloadName  = "service.istio.io/workload-name"
	labelCanonicalName = "service.istio.io/canonical-name"
)

// The names of ports. A port keeps its name for as long as its host has it, whatever it comes to reach.
const (
	// mainPort names the port that an instance registered with, whatever its protocol,
	// so that a change of protocol rewrites no WorkloadEntry.
	mainPort = "main"
	// announcedPort names the gRPC port that Spring announces.
	announcedPort = "spring-grpc"
	// maxPortName is the limit of Istio's CRD, one under a DNS label's.
	maxPortName = 62
	// portInfix stands between a named port and the main host, in that port's own host.
	portInfix = ".port."
)

var generatedPortName = regexp.MustCompile(`^consul-(role|extra|moved)-[0-9]`)

func interfacePortName(number int) string { return fmt.Sprint("consul-role-", number) }
func extraPortName(number int) string     { return fmt.Sprint("consul-extra-", number) }

// furtherPortName names another number for one of the instances' ports.
func furtherPortName(of string, number int) string {
	if of == mainPort {
		return fmt.Sprint("consul-moved-", number)
	}
	return fmt.Sprintf("consul-moved-%d-%s", number, hash(of))
}

// isNamedPort tells the ports that registrations name from the sink's own.
func isNamedPort(name string) bool {
	return name != mainPort && name != announcedPort && !generatedPortName.MatchString(name)
}

// portName gives a name that is none of the sink's own, and that a WorkloadEntry may have.
func portName(name string) string {
	name = dnsLabel(strings.TrimSpace(name))
	switch {
	case generatedPortName.MatchString(name):
		return objectName("x-"+name, name)
	case !isNamedPort(name) || len(name) > maxPortName:
		return objectName(name, name)
	}
	return name
}

func tagLabel(tag string) string { return labelTagPrefix + labelValue(tag) }

func entryName(sink, source, service, node, id string) string {
	return objectName(service, sink, source, service, node, id)
}

func serviceEntryName(sink, host string) string { return objectName(host, sink, host) }

// backendID is the value of labelBackend. The backend whose hosts name no datacenter has no place.
func backendID(sink, service string, place ...string) string {
	return objectName(service, append([]string{sink, service}, place...)...)
}

// ServiceLabel gives the value of LabelService for a service.
func ServiceLabel(service string) string { return labelValue(service) }

// OwnsAnnotation tells the sink's annotations on an object from those that others add.
func OwnsAnnotation(object metav1.Object, key string) bool {
	return strings.HasPrefix(key, Domain+"/") || slices.Contains(strings.Split(object.GetAnnotations()[annotationManaged], ","), key)
}

// OwnAnnotations gives the sink's annotations on an object. They must not be changed.
func OwnAnnotations(object metav1.Object) map[string]string {
	isForeign := func(key string) bool { return !OwnsAnnotation(object, key) }
	for key := range object.GetAnnotations() {
		if isForeign(key) {
			return kmap.Filter(object.GetAnnotations(), isForeign)
		}
	}
	return object.GetAnnotations()
}

// InterimSelector gives one that clashes with no other. Hosts that are to have the same selector share it.
func InterimSelector(host Host) map[string]string {
	return map[string]string{labelInterimPrefix + hash(labels.Set(host.Entry.Spec.WorkloadSelector.Labels).String()): present}
}

// SinkOf names the IstioSink that an object's labels give it to. The name is empty where they give it to none.
func SinkOf(object metav1.Object) types.NamespacedName {
	has := object.GetLabels()
	return types.NamespacedName{Namespace: cmp.Or(has[LabelSinkNamespace], object.GetNamespace()), Name: has[LabelSink]}
}

// Owners gives the owner references that the deletion policy asks for.
func Owners(sink *sinks.IstioSink) []metav1.OwnerReference {
	if fold(sink.Spec.DeletionPolicy) != "delete" || sink.UID == "" {
		return nil
	}
	return []metav1.OwnerReference{{APIVersion: sinks.SchemeGroupVersion.String(), Kind: sink.GetGroupVersionKind().Kind, Name: sink.Name, UID: sink.UID}}
}

// ServiceOf names the service that an object stands for.
func ServiceOf(object metav1.Object) string { return object.GetAnnotations()[AnnotationService] }

// Sources gives the sources that an object stands for.
func Sources(object metav1.Object) []string {
	return strings.FieldsFunc(object.GetAnnotations()[AnnotationSource], func(r rune) bool { return r == ',' })
}

// InstanceName gives the EntryName of the instance that an entry stands for.
func InstanceName(entry *istio.WorkloadEntry) string {
	return cmp.Or(entry.Spec.Labels[labelAlias], entry.Name)
}

// MainPort gives the port that an entry's instance has registered. It may be 0 for a machine with several interfaces.
func MainPort(entry *istio.WorkloadEntry) uint32 { return entry.Spec.Ports[mainPort] }

// TargetPort gives the port of an endpoint that Istio sends a host's port to, from the ports that the endpoint names.
func TargetPort(port *networking.ServicePort, named map[string]uint32) uint32 {
	return cmp.Or(named[port.Name], port.TargetPort, port.Number)
}
