package catalog

import "slices"

// Snapshot is the views of some services at one reading, by name.
type Snapshot map[string][]View

// Views gives what each source says of a service.
func (s Snapshot) Views(service string) []View { return s[service] }

// Awaits is true only for a service that is restored.
func (s Snapshot) Awaits(service string) bool {
	return slices.ContainsFunc(s[service], func(view View) bool { return view.Restored })
}

// Size counts its services.
func (s Snapshot) Size() int { return len(s) }
