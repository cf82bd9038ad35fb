package desired

import (
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// istiod's work for a change grows with the WorkloadEntries in the namespace, so Auto keeps those within a budget.
const (
	// A new service gets WorkloadEntries while the catalog is small and they fit.
	smallCatalog, roomForNew = 200, 500
	// mostWorkloadEntries is far above that, so that the growth of a small catalog moves no service.
	mostWorkloadEntries = 1000
)

// mappingFor tells the translation whether a service has room for WorkloadEntries.
func (d *State) mappingFor(name string, from translate.Catalog) *translate.Mapping {
	if d.hasRoom(name, from) {
		return d.mapping
	}
	return d.mapping.WithoutRoom()
}

func (d *State) hasRoom(name string, from translate.Catalog) bool {
	if len(d.services[name].hosts) > 0 {
		return name != d.leaving
	}
	wanted := d.workloadEntries
	for _, view := range from.Views(name) {
		wanted += len(view.Instances)
	}
	return from.Size() <= smallCatalog && wanted <= roomForNew
}

// Shed chooses the biggest service that can give up its WorkloadEntries, while such services have too many. That one needs
// an Update. To call it once a second spreads a migration out. Entries that must stay don't count, or one giant would
// move all the others.
func (d *State) Shed() (affected []string) {
	biggest, most, movable := "", 0, 0
	for name, s := range d.services {
		if !s.mayGoInline {
			continue
		}
		if movable += s.workloadEntries; s.workloadEntries > most || s.workloadEntries == most && name < biggest {
			biggest, most = name, s.workloadEntries
		}
	}
	if d.leaving = ""; movable <= mostWorkloadEntries {
		return nil
	}
	d.leaving = biggest
	return []string{biggest}
}
