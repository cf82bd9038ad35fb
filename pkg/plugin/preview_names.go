package plugin

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

const namesShown = 3

const whyUnwatched = "no source watches the datacenter"

func isWatched(catalogs []catalog, datacenter string) bool {
	return slices.ContainsFunc(catalogs, func(c catalog) bool { return c.Origin.Peer == "" && strings.EqualFold(c.Origin.Datacenter, datacenter) })
}

// withoutSecrets is for further readings, after the first has warned of each Secret.
func withoutSecrets(string, string) ([]byte, error) { return nil, nil }

type widerSource struct {
	what string
	*source
}

// widerSources select what a source leaves out. Services and queries are apart, since a token may read only the former.
func widerSources(s *source) (wider []widerSource) {
	selection := s.Spec.WithDefaults().Services
	if !*selection.Enabled || len(selection.Include)+len(selection.Exclude)+len(selection.Tags)+len(selection.Filter) > 0 {
		services := s.DeepCopy()
		services.Spec.Services = sources.ServiceWatch{}
		services.Spec.Queries = nil
		wider = append(wider, widerSource{"unselected services", services})
	}
	if s.Spec.Consul.Peer == "" && (s.Spec.Queries == nil || len(s.Spec.Queries.Names) > 0) {
		wider = append(wider, widerSource{"prepared queries", onlyQueries(s)})
	}
	return wider
}

func onlyQueries(s *source) *source {
	queries := s.DeepCopy()
	queries.Spec.Services = sources.ServiceWatch{Exclude: []common.Glob{"*"}}
	queries.Spec.Queries = &sources.QueryWatch{}
	return queries
}

// addUnselected adds the instances of a wider reading that a catalog lacks. It tells of the first that can't be seen.
func addUnselected(to catalog, wider adapter.Catalog) (err error) {
	for _, name := range slices.Sorted(maps.Keys(wider.Services)) {
		whole := wider.Services[name]
		service := to.Services[name]
		if err == nil && whole.Err != nil && service.Err == nil {
			err = fmt.Errorf("%q: %w", clip(name), whole.Err)
		}
		service.Query = whole.Query
		service.Unselected = slices.DeleteFunc(whole.Instances, func(instance events.Instance) bool {
			_, selected := slices.BinarySearchFunc(service.Instances, instance, events.CompareInstances)
			return selected
		})
		to.Services[name] = service
	}
	return err
}

// printGaps gives one row to each cause and setting, so that a large catalog takes no more rows than a small one.
func printGaps(w io.Writer, title string, gaps []names.Gap, all bool) {
	byKind := map[names.Gap][]string{}
	for _, gap := range gaps {
		kind := names.Gap{Why: gap.Why, Setting: gap.Setting}
		byKind[kind] = append(byKind[kind], gap.Name)
	}
	var table terminal.Table
	cut := false
	for _, kind := range slices.SortedFunc(maps.Keys(byKind), func(a, b names.Gap) int {
		return cmp.Or(cmp.Compare(a.Setting, b.Setting), cmp.Compare(a.Why, b.Why))
	}) {
		cells := byKind[kind]
		if !all {
			cut = cut || len(cells) > namesShown
			cells = []string{firstFew(cells, namesShown)}
		}
		for _, cell := range cells {
			table.Add(cmp.Or(kind.Setting, "none"), kind.Why, cell)
		}
	}
	table.Section(w, title, "SETTING", "WHY", "NAMES")
	if cut {
		fmt.Fprintf(w, "--all-names lists all %d.\n", len(gaps))
	}
}
