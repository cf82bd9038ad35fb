package events

// Key is the data of key.put and key.deleted.
type Key struct {
	// key is the full path of the key, such as config/web/timeout.
	Key string `json:"key"`
	Origin
	// modifyIndex is the Consul index at which the key was last written. For a deleted key, it is that of the last
	// write.
	ModifyIndex uint64 `json:"modifyIndex"`
	// flags is the number that Consul's clients can store with a value.
	Flags uint64 `json:"flags,omitempty"`
	// size is the length of the value in bytes.
	Size int `json:"size"`
	// value is the key's value in base64, as in Consul's API. It is absent if the key was deleted, if the value is
	// empty, or if valueOmitted is present.
	Value []byte `json:"value,omitempty"`
	// valueOmitted explains why a key.put event has no value: notRequested if the source doesn't set includeValues, or
	// tooLarge if the value doesn't fit in an event.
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
	// node is the current state of the node. In node.left, it is the last known state.
	Node Node `json:"node"`
	Origin
	// previous is the state of the node before the change. It is present only in node.changed.
	Previous *Node `json:"previous,omitempty"`
}

// CheckChange is the data of check.changed.
type CheckChange struct {
	// id is the ID of the check. It is unique only on its node.
	ID string `json:"id"`
	// name is the name of the check.
	Name string `json:"name"`
	// node is the name of the node on which the check is registered.
	Node string `json:"node"`
	// service is the name of the service that is checked, in lower case. It is absent for a check of the node itself.
	Service string `json:"service,omitempty"`
	// serviceID is the ID of the service instance that is checked.
	ServiceID string `json:"serviceID,omitempty"`
	Origin
	// from is the check's previous status. It is absent for a new check.
	From Health `json:"from,omitempty"`
	// to is the check's current status. It is absent if the check was deregistered.
	To Health `json:"to,omitempty"`
}

// UserEvent is the data of event.fired.
type UserEvent struct {
	// id is the ID that Consul gave the user event.
	ID string `json:"id"`
	// name is the name of the user event.
	Name string `json:"name"`
	Origin
	// payload is the user event's payload in base64, as in Consul's API.
	Payload []byte `json:"payload,omitempty"`
	// lamportTime is Consul's logical clock, which orders the user events of one datacenter.
	LamportTime uint64 `json:"lamportTime"`
}
