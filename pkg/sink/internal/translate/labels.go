package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

const (
	// maxLabels leaves room for those of an inline endpoint under Istio's limit of 256.
	maxLabels = 254
	// These leave room for the labels that hosts select by.
	maxConsulLabels = 128
	maxPlainTags    = 32
)

// labelsOf gives a live member's labels, but for those that say which hosts it is behind.
func labelsOf(s *subject, m *member, hostTags []string) map[string]string {
	labels := consulLabels(s, m.registration)
	labels[LabelWorkloadName] = ServiceLabel(s.name)
	nameCanonicalService(labels, s.name)
	labels[labelDatacenter] = m.datacenter
	for name := range m.ports {
		if isNamedPort(name) {
			labels[labelPortPrefix+name] = present
		}
	}
	plainTags := 0
	for _, tag := range m.registration.Tags {
		tag = fold(tag)
		switch {
		case slices.Contains(hostTags, tag) || slices.ContainsFunc(s.settings.SplitByTag, func(role sinks.Role) bool { return fold(role.Tag) == tag }):
			labels[tagLabel(tag)] = present
		// This is for the subsets of DestinationRules. A tag that can't be a label was never meant to be one.
		case plainTags < maxPlainTags && tag != "" && isLabelValue(tag) && allows(s.settings.Labels.Tags, tag):
			labels[tagLabel(tag)] = present
			plainTags++
		}
	}
	return labels
}

// consulLabels turns Meta and key|value or key=value tags into labels. Meta wins, then the first tag in order.
func consulLabels(s *subject, r registration) map[string]string {
	labels := map[string]string{}
	add := func(allowed []common.Glob, key, value string) {
		if _, isTaken := labels[key]; isTaken || !allows(allowed, key) {
			return
		}
		if cause := whyNoLabel(key, value, len(labels)); cause != "" {
			// The value stays out of the message: registrations carry URLs with passwords in them.
			s.report(problem.LabelDropped, "the label %.64q is dropped: %s", key, cause)
			return
		}
		labels[key] = value
	}
	for _, key := range slices.Sorted(maps.Keys(r.Meta)) {
		add(s.settings.Labels.Meta, key, strings.TrimSpace(r.Meta[key]))
	}
	for _, tag := range r.Tags {
		if key, value, isPair := cutTag(tag); isPair {
			add(s.settings.Labels.Tags, key, value)
		}
	}
	return labels
}

func whyNoLabel(key, value string, count int) string {
	switch {
	case !isLabelKey(key):
		return "its key is not valid in Kubernetes"
	case !isLabelValue(value):
		return "its value is not valid in Kubernetes"
	case IsOwnLabel(key) || key == "istio-locality" || isUnder(key, "istio.io") || isUnder(key, "gateway.networking.k8s.io"):
		return "its key is reserved"
	case count >= maxConsulLabels:
		return fmt.Sprintf("an instance gets at most %d labels", maxConsulLabels)
	}
	return ""
}

// nameCanonicalService leaves alone the labels that Istio would take the name from.
func nameCanonicalService(labels map[string]string, service string) {
	if labels[labelCanonicalName] == "" && labels["app.kubernetes.io/name"] == "" && labels["app"] == "" {
		labels[labelCanonicalName] = ServiceLabel(service)
	}
}

// dropPodLabels keeps a registration from joining a host by giving itself the labels of that host's pods.
// The labels that the bridge itself gave it stay.
func dropPodLabels(s *subject, labels, given map[string]string) {
	selectors := s.mapping.pods[s.namespace]
	for _, service := range slices.Sorted(maps.Keys(selectors)) {
		if !Selects(selectors[service], labels) {
			continue
		}
		for key := range selectors[service] {
			if _, stays := given[key]; !stays {
				delete(labels, key)
			}
		}
		if service != s.name {
			s.report(problem.LabelDropped, "some labels are dropped, because they match the podSelector of the service %.64q", service)
		}
	}
}

// strangersIn gives the selectors of other people's Services and ServiceEntries that would take the service's entries
// in unasked. To ask is to select by one of the bridge's own labels, or by those of the podSelector.
func strangersIn(s *subject) []clusterview.Selector {
	return filter(s.cluster.Namespace(s.namespace).Selectors, func(selector clusterview.Selector) bool {
		for key := range selector.Labels {
			if IsOwnLabel(key) {
				return false
			}
		}
		return !Selects(selector.Labels, s.podSelector)
	})
}

// hideFrom drops one label for each selector that would take an entry in.
func hideFrom(s *subject, strangers []clusterview.Selector, labels map[string]string) {
	for _, selector := range strangers {
		if !Selects(selector.Labels, labels) {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(selector.Labels)) {
			if _, isForPods := s.podSelector[key]; !isForPods {
				delete(labels, key)
				s.report(problem.LabelDropped, "the label %.64q is dropped, because the %s would select the instance by it", key, selector.Owner)
				break
			}
		}
	}
}

// allows takes no list for all, and an empty one for none.
func allows(globs []common.Glob, key string) bool {
	return globs == nil || common.MatchesAny(globs, key)
}

// Selects reports whether the labels have all of the selector's.
func Selects(selector, labels map[string]string) bool {
	for key, value := range selector {
		if has, ok := labels[key]; !ok || has != value {
			return false
		}
	}
	return true
}

// IsOwnLabel reports whether a key is one of the bridge's.
func IsOwnLabel(key string) bool { return isUnder(key, Domain) }

func isUnder(key, domain string) bool {
	prefix, _, ok := strings.Cut(key, "/")
	return ok && (prefix == domain || strings.HasSuffix(prefix, "."+domain))
}

// isLabelKey also bounds each part of the prefix, which istiod does and Kubernetes doesn't.
func isLabelKey(key string) bool {
	prefix, _, hasPrefix := strings.Cut(key, "/")
	return len(validation.IsQualifiedName(key)) == 0 && (!hasPrefix || isHost(prefix))
}

func isLabelValue(value string) bool { return len(validation.IsValidLabelValue(value)) == 0 }
