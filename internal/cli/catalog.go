package cli

import (
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// catalog is what one source sees.
type catalog struct {
	// Source is the source's namespace/name.
	Source string
	adapter.Catalog
}

// translate puts every service of the catalogs through a preview.
func translate(preview *istiosink.Preview, catalogs []catalog) map[string]istiosink.Service {
	views := map[string][]istiosink.View{}
	for _, c := range catalogs {
		for name, service := range c.Services {
			of := views[name]
			if len(service.Instances)+service.Oversized > 0 {
				of = append(of, istiosink.View{Source: c.Source, Origin: c.Origin, Instances: service.Instances, Oversized: service.Oversized})
			}
			views[name] = of
		}
	}
	return preview.Update(views)
}
