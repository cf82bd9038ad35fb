package translate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// podSelectors are the pod labels of the services that pods back too, by namespace and then by service.
type podSelectors map[string]map[string]map[string]string

func selectorOf(given map[string]sinks.LabelValue) map[string]string {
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
		if !isLabelKey(key) || isOwnLabel(key) {
			return fmt.Errorf("podSelector: %q can't be a label's key", key)
		}
	}
	for _, other := range slices.Sorted(maps.Keys(p[namespace])) {
		if theirs := p[namespace][other]; other != service && (selects(selector, theirs) || selects(theirs, selector)) {
			return fmt.Errorf("podSelector: it overlaps with that of %q, so their instances would mix", other)
		}
	}
	if p[namespace] == nil {
		p[namespace] = map[string]map[string]string{}
	}
	p[namespace][service] = selector
	return nil
}

// PodServices names the services that pods back too. They have a host whether or not Consul has them.
func (m *Mapping) PodServices() (services []string) {
	for _, selectors := range m.pods {
		services = slices.AppendSeq(services, maps.Keys(selectors))
	}
	return services
}

func (t *translation) hasPods(b *backend) bool { return b.plain && t.podSelector != nil }

// dropPodLabels keeps a registration from joining a host by giving itself the labels of that host's pods.
// The labels that the bridge itself gave it stay.
func (t *translation) dropPodLabels(labels, own map[string]string) {
	selectors := t.pods[t.namespace]
	for _, service := range slices.Sorted(maps.Keys(selectors)) {
		if !selects(selectors[service], labels) {
			continue
		}
		for key := range selectors[service] {
			if _, stays := own[key]; !stays {
				delete(labels, key)
			}
		}
		if service != t.service {
			t.log.Add(problem.LabelDropped, fmt.Sprintf("labels are dropped that match the podSelector of %.64q", service))
		}
	}
}
