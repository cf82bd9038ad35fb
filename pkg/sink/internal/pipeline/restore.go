package pipeline

import (
	"maps"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// restore makes the stored objects the desired ones, until their sources send each service again.
func (p *Pipeline) restore(stored output.Stored) {
	for _, entry := range stored.Foreign {
		p.desired.SetForeign(entry.Name, entry.Hosts, entry.Addresses) // Every service is updated afterwards.
	}
	hosts, entries := map[string][]*istio.ServiceEntry{}, map[string][]*istio.WorkloadEntry{}
	for _, host := range stored.ServiceEntries {
		service := p.adopt(host, false)
		p.desired.RestoreHost(service, host)
		hosts[service] = append(hosts[service], host)
	}
	for _, entry := range stored.WorkloadEntries {
		service := p.adopt(entry, true)
		p.desired.RestoreEntry(service, entry)
		entries[service] = append(entries[service], entry)
	}
	for service := range hosts { // One at a time, since all inline endpoints as entries would double the memory.
		for _, entry := range translate.InlineEntries(hosts[service], entries[service]) {
			p.desired.RestoreEntry(p.adopt(entry, true), entry)
		}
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
