package desired

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// WithFollowers adds to the services that have changed in the catalog those whose objects depend on them.
func (d *State) WithFollowers(changed []string) []string {
	followers := sets.New[string]()
	for _, service := range changed {
		followers.Insert(d.followers[service].UnsortedList()...)
	}
	return append(changed, sets.List(followers.Delete(changed...))...)
}

// Waiting names the services that depend on one which was yet to be heard of. A listing may end that wait.
func (d *State) Waiting() (services []string) {
	for name, s := range d.services {
		if s.waits {
			services = append(services, name)
		}
	}
	slices.Sort(services)
	return services
}

func (d *State) setFollows(service string, before, after []string) {
	for _, followed := range before {
		if d.followers[followed].Delete(service).Len() == 0 {
			delete(d.followers, followed)
		}
	}
	for _, followed := range after {
		if d.followers[followed] == nil {
			d.followers[followed] = sets.New[string]()
		}
		d.followers[followed].Insert(service)
	}
}
