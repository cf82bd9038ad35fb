package pipeline

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// restore makes the stored objects the desired ones, until their sources send each service again.
func (p *Pipeline) restore(stored output.Stored) {
	for _, entry := range stored.Foreign {
		p.desired.SetForeign(entry.Name, entry.Hosts, entry.Addresses) // Every service is updated afterwards.
	}
	for _, host := range stored.ServiceEntries {
		p.desired.RestoreHost(p.adopt(host, false), host)
	}
	for _, entry := range slices.Concat(stored.WorkloadEntries, translate.InlineEntries(stored.ServiceEntries, stored.WorkloadEntries)) {
		p.desired.RestoreEntry(p.adopt(entry, true), entry)
	}
}

// adopt strips from an object all that the sink doesn't decide, and tells the catalog whom it stands for.
func (p *Pipeline) adopt(object output.Object, isEndpoint bool) (service string) {
	maps.DeleteFunc(object.GetAnnotations(), func(key, _ string) bool { return !translate.OwnsAnnotation(object, key) })
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetCreationTimestamp(metav1.Time{})
	object.SetDeletionTimestamp(nil)
	object.SetManagedFields(nil)
	object.SetFinalizers(nil)

	service = object.GetAnnotations()[translate.AnnotationService]
	for _, source := range translate.Sources(object) {
		p.catalog.Restore(source, service, isEndpoint)
	}
	return service
}
