package events

import (
	"fmt"
	"strings"

	"github.com/cloudevents/sdk-go/v2/event"
)

// The extension attributes.
const (
	ExtensionSequence     = "sequence"
	ExtensionPartitionKey = "partitionkey"
	ExtensionDatacenter   = "datacenter"
	ExtensionHealth       = "health"
	ExtensionSignature    = "signature"
	// ExtensionPreviousHealth is only on the event that tells of a change in a service's health.
	ExtensionPreviousHealth = "previoushealth"
)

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

// Escape makes text from Consul safe as an attribute: %, " and every byte that isn't visible ASCII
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

func extension(e *event.Event, name string) string {
	value, _ := e.Extensions()[name].(string)
	return value
}
