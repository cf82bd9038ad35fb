package survey

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/sink/plan"
	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
)

// Translate puts every service of the catalogs through a sink's plan.
func Translate(p *plan.Plan, catalogs []Catalog) map[string]plan.Service {
	names := sets.New[string]()
	for _, catalog := range catalogs {
		names.Insert(slices.Collect(maps.Keys(catalog.Services))...)
	}
	planned := map[string]plan.Service{}
	for queue := sets.List(names); len(queue) > 0; queue = queue[1:] {
		service, woken := p.Update(queue[0], views(catalogs, queue[0]))
		planned[queue[0]] = service
		queue = append(queue, slices.DeleteFunc(woken, func(name string) bool { return !names.Has(name) })...)
	}
	return planned
}

func views(catalogs []Catalog, name string) []translate.View {
	var views []translate.View
	for _, catalog := range catalogs {
		if service := catalog.Services[name]; len(service.Instances)+service.Oversized > 0 {
			views = append(views, translate.View{Source: catalog.Source, Origin: catalog.Origin, Instances: service.Instances, Oversized: service.Oversized})
		}
	}
	return views
}
