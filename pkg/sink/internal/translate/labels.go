package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// maxLabels leaves room for those of an inline endpoint under Istio's limit of 256.
	maxLabels = 254
	// These leave room for the labels that hosts select by.
	maxConsulLabels, maxPlainTags = 128, 32
)

func (t *translation) memberLabels(b *backend, m member) map[string]string {
	own := map[string]string{labelBackend: b.id, labelDatacenter: labelValue(clusterOf(m.view.Origin))}
	for name := range m.ports {
		if isNamedPort(name) {
			own[labelPortPrefix+name] = present
		}
	}
	plainTags := 0
	for _, tag := range m.instance.Tags {
		switch tag = fold(tag); {
		case slices.Contains(b.tags, tag) || slices.ContainsFunc(t.settings.SplitByTag, func(role sinks.Role) bool { return fold(role.Tag) == tag }):
			own[tagLabel(tag)] = present
		// This is for the subsets of DestinationRules. A tag that can't be a label was never meant to be one.
		case plainTags < maxPlainTags && tag != "" && isLabelValue(tag) && allows(t.settings.Labels.Tags, tag):
			own[tagLabel(tag)], plainTags = present, plainTags+1
		}
	}
	if !m.split {
		maps.Copy(own, t.mainSelector(b))
	}
	labels := t.consulLabels(*m.instance)
	t.addTelemetryLabels(labels)
	maps.Copy(labels, own)
	t.dropPodLabels(labels, own)
	return labels
}

func tagLabel(tag string) string { return labelTagPrefix + labelValue(tag) }

// allows takes no list for all, and an empty one for none.
func allows(globs []common.Glob, key string) bool {
	return globs == nil || common.MatchesAny(globs, key)
}

// consulLabels turns Meta and key|value or key=value tags into labels. Meta wins, then the first tag in order.
func (t *translation) consulLabels(instance events.Instance) map[string]string {
	labels := map[string]string{}
	add := func(allowed []common.Glob, key, value string) {
		if _, taken := labels[key]; taken || !allows(allowed, key) {
			return
		}
		if cause := t.whyInvalid(key, value, len(labels)); cause != "" {
			// The value stays out of the message: registrations carry URLs with passwords in them.
			t.log.Add(problem.LabelDropped, fmt.Sprintf("the label %.64q is dropped: %s", key, cause))
			return
		}
		labels[key] = value
	}
	for _, key := range slices.Sorted(maps.Keys(instance.Meta)) {
		add(t.settings.Labels.Meta, key, strings.TrimSpace(instance.Meta[key]))
	}
	for _, tag := range instance.Tags {
		if key, value, ok := cutTag(tag); ok {
			add(t.settings.Labels.Tags, key, value)
		}
	}
	return labels
}

func (t *translation) whyInvalid(key, value string, count int) string {
	switch {
	case !isLabelKey(key):
		return "its key is not valid in Kubernetes"
	case !isLabelValue(value):
		return "its value is not valid in Kubernetes"
	case isOwnLabel(key) || key == "istio-locality" || isUnder(key, "istio.io"):
		return "its key is reserved"
	case count >= maxConsulLabels:
		return fmt.Sprintf("an instance gets at most %d labels", maxConsulLabels)
	}
	return ""
}

func cutTag(tag string) (key, value string, ok bool) {
	at := strings.IndexAny(tag, "|=")
	if at < 0 {
		return "", "", false
	}
	return strings.TrimSpace(tag[:at]), strings.TrimSpace(tag[at+1:]), true
}

// property looks a lower-case key up in the instance's Meta, and then in its tags, in any letter case.
func property(instance events.Instance, key string) string {
	if value, ok := lookUp(instance.Meta, key); ok {
		return strings.TrimSpace(value)
	}
	for _, tag := range instance.Tags {
		if name, value, ok := cutTag(tag); ok && strings.EqualFold(name, key) {
			return value
		}
	}
	return ""
}

// lookUp finds a key in any letter case. Of several spellings it always takes the same one.
func lookUp[V string | events.Address](entries map[string]V, key string) (V, bool) {
	spelling := ""
	for candidate := range entries {
		if strings.EqualFold(candidate, key) {
			spelling = max(spelling, candidate)
		}
	}
	value, found := entries[spelling]
	return value, found && spelling != ""
}

func hasTag(instance events.Instance, tag string) bool {
	return slices.ContainsFunc(instance.Tags, func(has string) bool { return strings.EqualFold(strings.TrimSpace(has), tag) })
}

func selects(selector, labels map[string]string) bool {
	for key, value := range selector {
		if has, ok := labels[key]; !ok || has != value {
			return false
		}
	}
	return true
}

func isOwnLabel(key string) bool { return isUnder(key, Domain) }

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
