package pipeline

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// restore makes the stored objects the desired ones, until their sources send each service again.
// It gives the services that need an update.
func (p *Pipeline) restore(stored output.Stored) (affected []string) {
	for _, object := range stored.Objects() {
		strip(object)
	}
	affected = p.desired.Restore(stored, func(service string, objects translate.Service) {
		note := func(object output.Object, isEndpoint bool) {
			for _, source := range translate.Sources(object) {
				p.catalog.Restore(source, service, isEndpoint)
			}
		}
		for _, host := range objects.Hosts {
			note(host.Entry, false)
		}
		for _, entry := range objects.Entries {
			note(entry, true)
		}
	})
	for _, entry := range stored.Foreign {
		affected = append(affected, p.desired.SetForeign(entry)...)
	}
	return affected
}

// strip takes from an object all that the sink doesn't decide.
func strip(object output.Object) {
	maps.DeleteFunc(object.GetAnnotations(), func(key, _ string) bool { return !translate.OwnsAnnotation(object, key) })
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetCreationTimestamp(metav1.Time{})
	object.SetDeletionTimestamp(nil)
	object.SetManagedFields(nil)
	object.SetFinalizers(nil)
}
