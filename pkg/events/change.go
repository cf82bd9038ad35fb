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

// Diff compares two lists of instances that are sorted by CompareInstances.
func Diff(before, after []Instance) []Change {
	var changes []Change
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && CompareInstances(before[0], after[0]) < 0:
			changes = append(changes, Change{Node: before[0].Node.Name, ID: before[0].ID, Kind: Removed, From: before[0].Health})
			before = before[1:]
		case len(before) == 0 || CompareInstances(before[0], after[0]) > 0:
			changes = append(changes, Change{Node: after[0].Node.Name, ID: after[0].ID, Kind: Added, To: after[0].Health})
			after = after[1:]
		default:
			was := before[0]
			is := after[0]
			if !was.Equal(is) {
				change := Change{Node: is.Node.Name, ID: is.ID, Kind: Updated, From: was.Health, To: is.Health}
				if was.Health != is.Health {
					change.Kind = HealthChanged
				}
				changes = append(changes, change)
			}
			before = before[1:]
			after = after[1:]
		}
	}
	return changes
}
