package events

// TypePrefix starts the type of every event.
const TypePrefix = "dev.knative.consul."

// The event types, each with the payload that it carries.
const (
	TypeServiceRegistered   = TypePrefix + "service.registered"   // Service
	TypeServiceUpdated      = TypePrefix + "service.updated"      // Service
	TypeServiceDeregistered = TypePrefix + "service.deregistered" // Service
	TypeServiceSynced       = TypePrefix + "service.synced"       // Service
	TypeCatalogListed       = TypePrefix + "catalog.listed"       // Listing
	TypeKeyPut              = TypePrefix + "key.put"              // Key
	TypeKeyDeleted          = TypePrefix + "key.deleted"          // Key
	TypeNodeJoined          = TypePrefix + "node.joined"          // NodeChange
	TypeNodeChanged         = TypePrefix + "node.changed"         // NodeChange
	TypeNodeLeft            = TypePrefix + "node.left"            // NodeChange
	TypeCheckChanged        = TypePrefix + "check.changed"        // CheckChange
	TypeEventFired          = TypePrefix + "event.fired"          // UserEvent
)

// MaxEventBytes bounds an event on the wire, attributes included.
const MaxEventBytes = 256 << 10

// MaxDataBytes bounds an event's data. The rest of MaxEventBytes is left for attributes.
const MaxDataBytes = 240 << 10

// IsServiceType reports whether events of this type carry a Service.
func IsServiceType(eventType string) bool {
	switch eventType {
	case TypeServiceRegistered, TypeServiceUpdated, TypeServiceDeregistered, TypeServiceSynced:
		return true
	}
	return false
}
