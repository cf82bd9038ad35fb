package events

import (
	"fmt"
	"strings"
)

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

// The extension attributes.
const (
	ExtensionSequence     = "sequence"
	ExtensionPartitionKey = "partitionkey"
	ExtensionDatacenter   = "datacenter"
	ExtensionHealth       = "health"
	ExtensionSignature    = "signature"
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

// Source gives the source attribute of a ConsulSource's events.
func Source(namespace, name string) string {
	return sourcePrefix + namespace + sourceInfix + name
}

// ParseSource reads what Source wrote. It is false for any other kind of source.
func ParseSource(source string) (namespace, name string, ok bool) {
	rest, hasPrefix := strings.CutPrefix(source, sourcePrefix)
	namespace, name, hasInfix := strings.Cut(rest, sourceInfix)
	return namespace, name, hasPrefix && hasInfix
}

const sourcePrefix, sourceInfix = "/apis/v1/namespaces/", "/consulsources/"

// maxSubjectBytes keeps a long name from overflowing the limits that proxies put on headers.
const maxSubjectBytes = 1024

// Escape makes text from Consul safe as an attribute: % and every byte that isn't visible ASCII
// is percent-encoded. The result is cut near 1,024 bytes; the event's data has the whole text.
func Escape(text string) string {
	var escaped strings.Builder
	for i := 0; i < len(text) && escaped.Len() < maxSubjectBytes; i++ {
		if c := text[i]; c <= ' ' || c > '~' || c == '%' || c == '"' {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
