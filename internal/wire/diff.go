package wire

import "github.com/eventingconsul/eventing-consul/pkg/events"

// Diff compares two lists of instances that are sorted by CompareInstances.
func Diff(before, after []events.Instance) []events.Change {
	var changes []events.Change
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && events.CompareInstances(before[0], after[0]) < 0:
			changes = append(changes, events.Change{Node: before[0].Node.Name, ID: before[0].ID, Kind: events.Removed, From: before[0].Health})
			before = before[1:]
		case len(before) == 0 || events.CompareInstances(before[0], after[0]) > 0:
			changes = append(changes, events.Change{Node: after[0].Node.Name, ID: after[0].ID, Kind: events.Added, To: after[0].Health})
			after = after[1:]
		default:
			was := before[0]
			is := after[0]
			if !was.Equal(is) {
				change := events.Change{Node: is.Node.Name, ID: is.ID, Kind: events.Updated, From: was.Health, To: is.Health}
				if was.Health != is.Health {
					change.Kind = events.HealthChanged
				}
				changes = append(changes, change)
			}
			before = before[1:]
			after = after[1:]
		}
	}
	return changes
}
