package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

var (
	promMetric   = regexp.MustCompile(`\b(eventing_consul_\w+)(?:\{([^}]*)\})?`)
	promMatcher  = regexp.MustCompile(`(\w+)(?:!=|=~?|!~)"([^"]*)"`)
	promGrouping = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
	promTemplate = regexp.MustCompile(`(?:\$labels\.|\{\{)(\w+)`)
	promWord     = regexp.MustCompile(`\w+`)
	metricRow    = regexp.MustCompile("(?m)^\\| `(eventing_consul_\\w+)` \\|([^|]*)\\|")

	// targetLabels are those that the PodMonitor adds to every series.
	targetLabels = sets.New("job", "namespace", "workload")
)

// promQuery is an expression, and the text that is filled in with its labels.
type promQuery struct{ expr, template string }

// servedMetrics is the product's own metrics, as the pods serve them.
type servedMetrics pods.Metrics

func scrapeServed(ctx context.Context, all ...pods.Pod) (servedMetrics, error) {
	served := servedMetrics{}
	for _, pod := range all {
		metrics, err := pod.Metrics(ctx)
		if err != nil {
			return nil, err
		}
		maps.Copy(served, metrics)
	}
	maps.DeleteFunc(served, func(name string, _ *dto.MetricFamily) bool { return !promMetric.MatchString(name) })
	return served, nil
}

// labelsOf gives the values of each label of a metric, or nil if there is no such metric.
func (s servedMetrics) labelsOf(name string) map[string][]string {
	values := map[string][]string{}
	if histogram, ok := strings.CutSuffix(name, "_bucket"); ok && s[histogram].GetType() == dto.MetricType_HISTOGRAM {
		name, values["le"] = histogram, nil
	}
	if s[name] == nil {
		return nil
	}
	for _, series := range s[name].GetMetric() {
		for _, label := range series.GetLabel() {
			if !strings.HasPrefix(label.GetName(), "otel_scope_") {
				values[label.GetName()] = append(values[label.GetName()], label.GetValue())
			}
		}
	}
	return values
}

func (s servedMetrics) checkPage(page manual.Page) error {
	var faults []error
	unlisted := sets.KeySet(s)
	for _, row := range metricRow.FindAllStringSubmatch(page.Prose, -1) {
		unlisted.Delete(row[1])
		if got, want := sets.KeySet(s.labelsOf(row[1])), sets.New(promWord.FindAllString(row[2], -1)...); !got.Equal(want) {
			faults = append(faults, fmt.Errorf("%s has the labels %v, but %s says %v", row[1], sets.List(got), page.Path, sets.List(want)))
		}
	}
	for _, use := range promMetric.FindAllStringSubmatch(page.Prose, -1) {
		if s.labelsOf(use[1]) == nil {
			faults = append(faults, fmt.Errorf("%s names %s, which no pod serves", page.Path, use[1]))
		}
	}
	if unlisted.Len() > 0 {
		faults = append(faults, fmt.Errorf("%s lacks %v", page.Path, sets.List(unlisted)))
	}
	return errors.Join(faults...)
}

func (s servedMetrics) checkQuery(query promQuery) error {
	uses, available := promMetric.FindAllStringSubmatch(query.expr, -1), targetLabels.Clone()
	if len(uses) == 0 {
		return fmt.Errorf("%s: none of the product's metrics is used", query.expr)
	}
	for _, use := range uses {
		values := s.labelsOf(use[1])
		if values == nil {
			return fmt.Errorf("%s: no pod serves %s", query.expr, use[1])
		}
		available = available.Union(sets.KeySet(values))
		for _, matcher := range promMatcher.FindAllStringSubmatch(use[2], -1) {
			if !targetLabels.Has(matcher[1]) && !sets.New(values[matcher[1]]...).HasAll(strings.Split(matcher[2], "|")...) {
				return fmt.Errorf("%s: no series has %s=%s among %v", query.expr, matcher[1], matcher[2], values)
			}
		}
	}
	// Each grouping can keep only labels that are there, and the template can show only those that are kept.
	kept := available
	for _, grouping := range promGrouping.FindAllStringSubmatch(query.expr, -1) {
		grouped := sets.New(promWord.FindAllString(grouping[1], -1)...)
		if unknown := grouped.Difference(available); unknown.Len() > 0 {
			return fmt.Errorf("%s: there is no label %v", query.expr, sets.List(unknown))
		}
		kept = kept.Intersection(grouped)
	}
	for _, shown := range promTemplate.FindAllStringSubmatch(query.template, -1) {
		if !kept.Has(shown[1]) {
			return fmt.Errorf("%s: the result has no label %s for %q", query.expr, shown[1], query.template)
		}
	}
	return nil
}
