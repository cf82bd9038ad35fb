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

// Shed chooses the biggest service that can give up its WorkloadEntries, while there are too many. That one needs an Update.
// To call it once a second spreads a migration out.
func (d *State) Shed() (affected []string) {
	if d.leaving = ""; d.workloadEntries <= mostWorkloadEntries {
		return nil
	}
	most := 0
	for name, s := range d.services {
		if s.mayGoInline && (s.workloadEntries > most || s.workloadEntries == most && name < d.leaving) {
			d.leaving, most = name, s.workloadEntries
		}
	}
	if d.leaving == "" {
		return nil
	}
	return []string{d.leaving}
}
