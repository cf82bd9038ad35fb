package events

// Key is the data of key.put and key.deleted.
type Key struct {
	// Key is the key's whole path.
	Key string `json:"key"`
	Origin
	// ModifyIndex is the Consul index of the put. A deleted key has its last one.
	ModifyIndex uint64 `json:"modifyIndex"`
	// Flags is the number that clients may store beside a value.
	Flags uint64 `json:"flags,omitempty"`
	// Size is the value's length in bytes.
	Size int `json:"size"`
	// Value is base64, as in Consul's API. A deleted key and an empty value have none.
	Value []byte `json:"value,omitempty"`
	// ValueOmitted says why a put has no value: notRequested or tooLarge.
	ValueOmitted Omission `json:"valueOmitted,omitempty"`
}

// Omission says why a value is left out of an event.
type Omission string

// The reasons to leave a value out.
const (
	NotRequested Omission = "notRequested"
	TooLarge     Omission = "tooLarge"
)

// NodeChange is the data of node.joined, node.changed and node.left.
type NodeChange struct {
	// Node is the node as it is now, or as it was when it left.
	Node Node `json:"node"`
	Origin
	// Previous is the node before a change.
	Previous *Node `json:"previous,omitempty"`
}

// CheckChange is the data of check.changed.
type CheckChange struct {
	// ID is unique on its node only.
	ID string `json:"id"`
	// Name is the check's name.
	Name string `json:"name"`
	// Node is the name of the check's node.
	Node string `json:"node"`
	// Service is the service that is checked, lower-cased. A node's own check has none.
	Service string `json:"service,omitempty"`
	// ServiceID is the instance that is checked.
	ServiceID string `json:"serviceID,omitempty"`
	Origin
	// From is the status before. A new check has none.
	From Health `json:"from,omitempty"`
	// To is the status now. A check that is gone has none.
	To Health `json:"to,omitempty"`
}

// UserEvent is the data of event.fired.
type UserEvent struct {
	// ID is the ID that Consul gave the event.
	ID string `json:"id"`
	// Name is the event's name.
	Name string `json:"name"`
	Origin
	// Payload is base64, as in Consul's API.
	Payload []byte `json:"payload,omitempty"`
	// LamportTime orders the events of one datacenter.
	LamportTime uint64 `json:"lamportTime"`
}
