package translate

import (
	"fmt"
	"maps"
	"slices"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// podSelectors are the pod labels of the services that pods back too, by namespace and then by service.
type podSelectors map[string]map[string]map[string]string

func selectorOf[V ~string](given map[string]V) map[string]string {
	if len(given) == 0 {
		return nil
	}
	selector := make(map[string]string, len(given))
	for key, value := range given {
		selector[key] = string(value)
	}
	return selector
}

// add refuses a selector under which two services' instances would mix.
func (p podSelectors) add(namespace, service string, selector map[string]string) error {
	if selector == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if !isLabelKey(key) || IsOwnLabel(key) {
			return fmt.Errorf("podSelector: %q isn't a valid label key", key)
		}
	}
	for _, other := range slices.Sorted(maps.Keys(p[namespace])) {
		if theirs := p[namespace][other]; other != service && overlap(selector, theirs) {
			return fmt.Errorf("podSelector overlaps with that of the service %q, so one service would get the other's instances: use labels that tell them apart", other)
		}
	}
	if p[namespace] == nil {
		p[namespace] = map[string]map[string]string{}
	}
	p[namespace][service] = selector
	return nil
}

func overlap(a, b map[string]string) bool {
	return a != nil && b != nil && (Selects(a, b) || Selects(b, a))
}

// SelectorsOverlap reports whether two claims' instances would mix in one namespace.
func SelectorsOverlap(a, b *sinks.ServiceClaim) bool {
	return overlap(selectorOf(a.Spec.PodSelector), selectorOf(b.Spec.PodSelector))
}
