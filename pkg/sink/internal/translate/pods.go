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
	return a != nil && b != nil && (selects(a, b) || selects(b, a))
}

// SelectorsOverlap reports whether two claims' instances would mix in one namespace.
func SelectorsOverlap(a, b *sinks.ServiceClaim) bool {
	return overlap(selectorOf(a.Spec.PodSelector), selectorOf(b.Spec.PodSelector))
}

// KeepSelectedBy lets an earlier podSelector go on selecting the instances. Where it wants another value for one of the
// present selector's keys, no entry can suit both, and so the hosts select the instances alone for now. It then gives
// the labels that this takes, which must be kept in their turn.
func (s Service) KeepSelectedBy(old map[string]string) (interim map[string]string) {
	clash := false
	for key, value := range old {
		clash = clash || s.PodSelector[key] != "" && s.PodSelector[key] != value
	}
	backend := ""
	for _, entry := range s.Entries {
		if !slices.ContainsFunc(s.Hosts, func(host Host) bool { return host.Name() == s.mainHost && host.Routes(entry) }) {
			continue
		}
		backend = entry.Spec.Labels[labelBackend]
		if maps.Copy(entry.Spec.Labels, old); clash {
			entry.Spec.Labels[labelUnsplit] = present
		}
	}
	for _, host := range s.Hosts {
		if selector := host.Entry.Spec.WorkloadSelector.GetLabels(); clash && backend != "" && selects(s.PodSelector, selector) {
			maps.DeleteFunc(selector, func(key, _ string) bool { return s.PodSelector[key] != "" })
			selector[labelBackend], selector[labelUnsplit] = backend, present
			interim = map[string]string{labelUnsplit: present}
		}
	}
	return interim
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
			t.log.Add(problem.LabelDropped, fmt.Sprintf("some labels are dropped, because they match the podSelector of the service %.64q", service))
		}
	}
}
