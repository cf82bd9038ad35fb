package events

// Change describes how one instance has changed.
type Change struct {
	// node is the name of the instance's node.
	Node string `json:"node"`
	// id is the instance's service ID in Consul.
	ID string `json:"id"`
	// kind is the kind of change: added, removed, health if the health changed (perhaps with other fields), or updated
	// if only other fields changed.
	Kind ChangeKind `json:"kind"`
	// from is the instance's previous health. It is absent if the instance was added.
	From Health `json:"from,omitempty"`
	// to is the instance's current health. It is absent if the instance was removed.
	To Health `json:"to,omitempty"`
}

// ChangeKind is added, removed, health or updated.
type ChangeKind string

// The kinds of change.
const (
	Added         ChangeKind = "added"
	Removed       ChangeKind = "removed"
	HealthChanged ChangeKind = "health"  // its health, and perhaps more
	Updated       ChangeKind = "updated" // anything but its health
)
