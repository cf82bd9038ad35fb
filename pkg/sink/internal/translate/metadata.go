package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// addEntryMetadata puts the user's labels and annotations on a host.
func (t *translation) addEntryMetadata(host *istio.ServiceEntry) {
	metadata := t.settings.EntryMetadata
	for key, value := range metadata.Labels {
		host.Labels[key] = string(value)
	}
	for key, value := range metadata.Annotations {
		host.Annotations[key] = string(value)
	}
	if len(metadata.Annotations) > 0 {
		host.Annotations[annotationManaged] = strings.Join(slices.Sorted(maps.Keys(metadata.Annotations)), ",")
	}
}

func checkEntryMetadata(metadata sinks.EntryMetadata) error {
	for _, key := range slices.Sorted(maps.Keys(metadata.Labels)) {
		if err := checkMetadataKey(key); err != nil {
			return fmt.Errorf("entryMetadata.labels: %w", err)
		}
		if faults := validation.IsValidLabelValue(string(metadata.Labels[key])); len(faults) > 0 {
			return fmt.Errorf("entryMetadata.labels: the value of %q is invalid: %s", key, faults[0])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata.Annotations)) {
		if err := checkMetadataKey(key); err != nil {
			return fmt.Errorf("entryMetadata.annotations: %w", err)
		}
	}
	return nil
}

func checkMetadataKey(key string) error {
	if faults := validation.IsQualifiedName(key); len(faults) > 0 {
		return fmt.Errorf("the key %.100q is invalid: %s", key, faults[0])
	}
	if isOwnLabel(key) {
		return fmt.Errorf("the key %q is reserved, as are all under %s", key, Domain)
	}
	return nil
}
