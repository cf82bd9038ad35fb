package catalog

import (
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Checkpoint is what a sink keeps across a restart, beside the objects themselves. Earlier releases stored other fields, which it does without.
type Checkpoint struct {
	Sources map[string]SourceCheckpoint `json:"sources,omitempty"`
	// Release is the last value seen of the annotation that releases held removals.
	Release string `json:"release,omitempty"`
	// PausedAt is when the clocks of holds stopped, if they have.
	PausedAt time.Time `json:"pausedAt,omitzero"`
}

// SourceCheckpoint is the part of a Checkpoint for one source.
type SourceCheckpoint struct {
	// Sequence is the highest that was obeyed.
	Sequence events.Sequence `json:"sequence,string"`
	// Filter is that of the last listing.
	Filter string `json:"filter,omitempty"`
	// Origin is that of the newest event.
	Origin events.Origin `json:"origin,omitzero"`
	// Peak is the number of services that a mass removal is judged by.
	Peak int `json:"peak,omitempty"`
	// HeldSince is when the newest hold began, if there is one.
	HeldSince time.Time `json:"heldSince,omitzero"`
}
