package plugin

import (
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

type catalog = names.Catalog

// previewOf starts a preview of a sink, with all that it needs to know but the catalogs.
type previewOf func(*sinks.IstioSink) (*istiosink.Preview, error)

// translate puts every service of the catalogs through a sink's preview, and the further ones, which only pods may back.
func translate(sink *sinks.IstioSink, start previewOf, catalogs []catalog, further ...string) (names.Comparison, error) {
	preview, err := start(sink)
	if err != nil {
		return names.Comparison{}, err
	}
	try := func(service string, rule sinks.Settings, catalogs []catalog) (istiosink.Service, error) {
		changed := sink.DeepCopy()
		changed.Spec.Services = append(changed.Spec.Services, sinks.ServiceRule{Name: common.Glob(service), Settings: rule})
		tried, err := translate(changed, start, catalogs, service)
		return tried.Planned[service], err
	}
	return names.Comparison{
		Consul:   names.Consul{Catalogs: catalogs, First: sink.Spec.Sources[0].In(sink.Namespace).String()},
		Planned:  preview.Update(viewsOf(catalogs, further)),
		Settings: preview.Settings,
		Try:      try,
	}, nil
}

func viewsOf(catalogs []catalog, further []string) map[string][]istiosink.View {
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
	return views
}
