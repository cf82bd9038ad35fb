// Schemagen writes a JSON Schema for each payload of pkg/events, and lists the event types in the
// ConsulSource CRD. It runs from the top of the checkout, after controller-gen.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path"
	"strings"
)

const (
	eventsFolder  = "pkg/events"
	schemasFolder = "schemas"
	crdFile       = "config/crds/sources.knative.dev_consulsources.yaml"
	checkoutURL   = "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/"
)

// descriptions are what `kubectl get eventtypes` shows.
var descriptions = map[string]string{
	"service.registered":   "A service got its first instance.",
	"service.updated":      "A service's instances or their health changed.",
	"service.deregistered": "A service lost its last instance.",
	"service.synced":       "A service's state, sent again.",
	"catalog.listed":       "The names of all services.",
	"key.put":              "A key was written.",
	"key.deleted":          "A key was deleted.",
	"node.joined":          "A node entered the catalog.",
	"node.changed":         "A node's addresses or Meta changed.",
	"node.left":            "A node left the catalog.",
	"check.changed":        "A health check changed its status, came or went.",
	"event.fired":          "A user fired an event.",
}

// registryEntry is an item of Knative's registry.knative.dev/eventTypes annotation.
type registryEntry struct {
	Type        string `json:"type"`
	Schema      string `json:"schema"`
	Description string `json:"description"`
}

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	events, err := readPackage(eventsFolder)
	if err != nil {
		return err
	}
	var registry []registryEntry
	for _, eventType := range events.eventTypes {
		file := path.Join(schemasFolder, strings.ToLower(eventType.payload)+".json")
		entry := registryEntry{Type: events.typePrefix + eventType.name, Schema: checkoutURL + file, Description: descriptions[eventType.name]}
		if entry.Description == "" {
			return fmt.Errorf("the event type %s has no description", eventType.name)
		}
		registry = append(registry, entry)

		payload, err := events.named(eventType.payload)
		if err != nil {
			return fmt.Errorf("the payload of %s: %w", eventType.name, err)
		}
		payload.Dialect, payload.Title = "https://json-schema.org/draft/2020-12/schema", eventType.payload
		if err := os.WriteFile(file, append(encode(payload, ""), '\n'), 0o644); err != nil {
			return err
		}
	}
	return annotate(registry)
}

func annotate(registry []registryEntry) error {
	crd, err := os.ReadFile(crdFile)
	if err != nil {
		return err
	}
	const anchor, indent = "\n  labels:\n", "      "
	annotations, rest, found := bytes.Cut(crd, []byte(anchor))
	if !found {
		return fmt.Errorf("%s has no labels to put the annotation above", crdFile)
	}
	const key = "\n    registry.knative.dev/eventTypes: |\n"
	annotations, _, _ = bytes.Cut(annotations, []byte(key))
	return os.WriteFile(crdFile, fmt.Appendf(nil, "%s%s%s%s%s%s", annotations, key, indent, encode(registry, indent), anchor, rest), 0o644)
}

func encode[T *schema | []registryEntry](value T, indent string) []byte {
	text, _ := json.MarshalIndent(value, indent, "  ") // These types always encode.
	return text
}
