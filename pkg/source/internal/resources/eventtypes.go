package resources

import (
	duckv1 "knative.dev/pkg/apis/duck/v1"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// EventAttributes lists what the source sends. Knative makes EventTypes of these.
func EventAttributes(source *sources.ConsulSource) (attributes []duckv1.CloudEventAttributes) {
	watches := source.Spec.WithDefaults()
	add := func(on bool, types ...string) {
		if !on {
			return
		}
		for _, eventType := range types {
			attributes = append(attributes, duckv1.CloudEventAttributes{Type: eventType, Source: events.Source(source.Namespace, source.Name)})
		}
	}
	add(*watches.Services.Enabled, events.TypeServiceRegistered, events.TypeServiceUpdated, events.TypeServiceDeregistered, events.TypeServiceSynced, events.TypeCatalogListed)
	add(len(watches.Keys) > 0, events.TypeKeyPut, events.TypeKeyDeleted)
	add(watches.Nodes != nil, events.TypeNodeJoined, events.TypeNodeChanged, events.TypeNodeLeft)
	add(watches.Checks != nil, events.TypeCheckChanged)
	add(watches.Events != nil, events.TypeEventFired)
	return attributes
}
