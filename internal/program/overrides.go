package program

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cloudevents/sdk-go/v2/event"
	"golang.org/x/net/http/httpguts"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// CheckOverrides refuses extensions that can't be sent, or would replace what the source sets.
func CheckOverrides(overrides duckv1.CloudEventOverrides) error {
	for _, name := range slices.Sorted(maps.Keys(overrides.Extensions)) {
		switch {
		case slices.Contains(reserved, strings.ToLower(name)):
			return fmt.Errorf("the attribute %q can't be overridden, because the source sets it itself", name)
		case !event.IsExtensionNameValid(name):
			return fmt.Errorf("the name %.64q must be letters and digits only", name)
		case !httpguts.ValidHeaderFieldValue(overrides.Extensions[name]) || len(overrides.Extensions[name]) > 1024:
			return fmt.Errorf("the value of %q must be one line of at most 1,024 bytes", name)
		}
	}
	return nil
}

var reserved = []string{
	"id", "source", "specversion", "type", "subject", "time", "data", "datacontenttype", "dataschema",
	events.ExtensionSequence, events.ExtensionSignature, events.ExtensionPartitionKey, events.ExtensionDatacenter, events.ExtensionHealth,
	events.ExtensionPreviousHealth,
}
