// Package access says who may send what to a sink. The controller derives that from Knative's feature flags and
// EventPolicies, and the sink's pods enforce it. The package is pure.
package access

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
)

// SettingsKey is the entry of the sink's Secret that holds the Settings.
const SettingsKey = "settings.json"

// The reasons that a pod reports and the controller shows at once, since no stranger can cause them.
const (
	ReasonIngressUnreadable    = "IngressUnreadable"
	ReasonTokenKeysUnavailable = "TokenKeysUnavailable"
	ReasonSenderForbidden      = "SenderForbidden"
)

// Settings are what a sink demands of a request, beside the event's signature. The zero value demands nothing.
type Settings struct {
	// RequireTLS refuses plain HTTP.
	RequireTLS bool `json:"requireTLS,omitempty"`
	// Audience is what a request's token must be for. With none, no token is needed and Rules don't count.
	Audience string `json:"audience,omitempty"`
	// Rules add up. With none, nobody may send.
	Rules []Rule `json:"rules,omitempty"`
}

// Rule lets its subjects send the events that pass all its filters.
type Rule struct {
	// Subjects are those of tokens. One that ends in * is a prefix.
	Subjects []string             `json:"subjects"`
	Filters  []eventfilter.Filter `json:"filters,omitempty"`
}

// Encode gives the entry's value.
func (s Settings) Encode() ([]byte, error) { return json.Marshal(s) }

// ParseSettings reads what Encode wrote.
func ParseSettings(encoded []byte) (Settings, error) {
	var s Settings
	if err := DecodeStrictly(encoded, &s); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", SettingsKey, err)
	}
	return s, nil
}

// DecodeStrictly refuses an unknown field, since that may be a restriction.
func DecodeStrictly[T any](encoded []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
