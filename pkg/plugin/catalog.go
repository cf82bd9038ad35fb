package plugin

import (
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

type catalog = names.Catalog

// translate puts every service of the catalogs through a sink's preview, and the further ones, which only pods may back.
func translate(sink *sinks.IstioSink, preview *istiosink.Preview, catalogs []catalog, further ...string) names.Comparison {
	views := map[string][]istiosink.View{}
	for _, service := range further {
		views[service] = nil
	}
	for _, c := range catalogs {
		for name, service := range c.Services {
			of := views[name]
			if len(service.Instances)+service.Oversized > 0 {
				of = append(of, istiosink.View{
					Source: c.Source, Origin: c.Origin, Query: service.Query, Instances: service.Instances, Oversized: service.Oversized,
				})
			}
			views[name] = of
		}
	}
	return names.Comparison{
		Consul:  names.Consul{Catalogs: catalogs, First: sink.Spec.Sources[0].In(sink.Namespace).String()},
		Planned: preview.Update(views), Settings: preview.Settings,
	}
}
