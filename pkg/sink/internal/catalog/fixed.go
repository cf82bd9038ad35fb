package catalog

import "slices"

// Fixed is the views of some services at one reading, by name.
type Fixed map[string][]View

// Views gives what each source says of a service.
func (s Fixed) Views(service string) []View { return s[service] }

// Awaits is true only for a service that is restored.
func (s Fixed) Awaits(service string) bool {
	return slices.ContainsFunc(s[service], func(view View) bool { return view.Restored })
}

// Size counts its services.
func (s Fixed) Size() int { return len(s) }
