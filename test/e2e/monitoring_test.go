package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	dto "github.com/prometheus/client_model/go"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

var (
	promMetric   = regexp.MustCompile(`\b(eventing_consul_\w+)(?:\{([^}]*)\})?`)
	promMatcher  = regexp.MustCompile(`(\w+)(?:!=|=~?|!~)"([^"]*)"`)
	promGrouping = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
	promTemplate = regexp.MustCompile(`(?:\$labels\.|\{\{)(\w+)`)
	promWord     = regexp.MustCompile(`\w+`)
	metricRow    = regexp.MustCompile("(?m)^\\| `(eventing_consul_\\w+)` \\|([^|]*)\\|")
	alertRow     = regexp.MustCompile("(?m)^\\| `([A-Z]\\w+)` \\| (\\w+) \\|")

	// targetLabels are those that the PodMonitor adds to every series.
	targetLabels = sets.New("job", "namespace", "workload")
)

func TestMonitoringFitsThePods(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.register(instance("web", 1))
	f.waitEndpoints("web", instance("web", 1))
	adapter, sink := f.readyPod(f.Source()), f.readyPod(f.Sink())
	controllers, err := f.stack.Pods.OfDeployment(f.ctx(), stack.SystemNamespace, stack.ControllerDeployment)
	f.must(err)
	f.must(postUnsignedListing(f, sink))

	page, err := manual.Read("docs/monitoring.md")
	f.must(err)
	queries := append(alertQueries(f, page), dashboardQueries(f)...)
	// A counter shows only once it has counted, which may be just after the sidecar has the endpoint.
	f.eventually(func(ctx context.Context) error {
		served, err := scrapeServed(ctx, adapter, sink)
		if err != nil {
			return err
		}
		faults := []error{served.checkPage(page)}
		for _, query := range queries {
			faults = append(faults, served.checkQuery(query))
		}
		return errors.Join(faults...)
	})

	fromController, err := controllers[0].Metrics(f.ctx())
	if f.must(err); fromController.Sum("kn_workqueue_adds_total") == 0 {
		t.Errorf("the controller has no work queue metrics among %v", slices.Sorted(maps.Keys(fromController)))
	}

	checkPodMonitor(f, adapter, sink)
	for component, pod := range map[string]pods.Pod{"adapter": adapter, "sink": sink, "controller": controllers[0]} {
		checkNetworkPolicy(f, component, pod)
	}
}

// postUnsignedListing makes the series that the alert on signatures reads.
func postUnsignedListing(f *fixture, sink pods.Pod) error {
	event := fmt.Sprintf(`{"specversion": "1.0", "id": "1", "type": %q, "source": "/apis/v1/namespaces/%s/consulsources/consul"}`,
		events.TypeCatalogListed, f.Namespace)
	response, err := http.Post("http://"+net.JoinHostPort(sink.Status.PodIP, "8080"), "application/cloudevents+json", strings.NewReader(event))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// promQuery is an expression, and the text that is filled in with its labels.
type promQuery struct{ expr, template string }

func readShipped[T any](f *fixture, path string) (value T) {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(tools.Root(), "config", path))
	f.must(err)
	if filepath.Ext(path) == ".json" {
		f.must(json.Unmarshal(text, &value))
	} else {
		f.must(yaml.Unmarshal(text, &value))
	}
	return value
}

// alertQueries also checks that the page lists the same alerts.
func alertQueries(f *fixture, page manual.Page) (queries []promQuery) {
	type rule struct {
		Alert, Expr         string
		Labels, Annotations map[string]string
	}
	shipped, listed := map[string]string{}, map[string]string{}
	for _, group := range readShipped[struct {
		Spec struct{ Groups []struct{ Rules []rule } }
	}](f, "monitoring/alerts.yaml").Spec.Groups {
		for _, r := range group.Rules {
			shipped[r.Alert] = r.Labels["severity"]
			queries = append(queries, promQuery{r.Expr, r.Annotations["summary"] + r.Annotations["description"]})
		}
	}
	for _, row := range alertRow.FindAllStringSubmatch(page.Prose, -1) {
		listed[row[1]] = row[2]
	}
	if len(shipped) == 0 || !maps.Equal(shipped, listed) {
		f.t.Errorf("the alerts are %v, but %s lists %v", shipped, page.Path, listed)
	}
	return queries
}

func dashboardQueries(f *fixture) (queries []promQuery) {
	type panel struct {
		Targets []struct{ Expr, LegendFormat string }
	}
	for _, p := range readShipped[struct{ Panels []panel }](f, "monitoring/dashboard.json").Panels {
		for _, target := range p.Targets {
			queries = append(queries, promQuery{target.Expr, target.LegendFormat})
		}
	}
	if len(queries) == 0 {
		f.t.Error("the dashboard has no queries")
	}
	return queries
}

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
			if !targetLabels.Has(matcher[1]) && !slices.Contains(values[matcher[1]], matcher[2]) {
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

func checkPodMonitor(f *fixture, all ...pods.Pod) {
	type endpoint struct {
		Port        string
		Relabelings []struct{ SourceLabels []string }
	}
	monitor := readShipped[struct {
		Spec struct {
			Selector            metav1.LabelSelector
			JobLabel            string
			PodMetricsEndpoints []endpoint
		}
	}](f, "monitoring/podmonitor.yaml").Spec
	scraped := monitor.PodMetricsEndpoints[0]
	for _, pod := range all {
		discovered := sets.New[string]()
		for key := range pod.Labels {
			discovered.Insert("__meta_kubernetes_pod_label_" + strings.Join(promWord.FindAllString(key, -1), "_"))
		}
		isScraped := func(port corev1.ContainerPort) bool { return port.Name == scraped.Port && port.ContainerPort == 9090 }
		if !selectorPicks(f, &monitor.Selector, pod) || pod.Labels[monitor.JobLabel] != "eventing-consul" ||
			!discovered.HasAll(scraped.Relabelings[0].SourceLabels...) || !slices.ContainsFunc(pod.Spec.Containers[0].Ports, isScraped) {
			f.t.Errorf("the PodMonitor %+v doesn't fit a pod with labels %v and ports %v", monitor, pod.Labels, pod.Spec.Containers[0].Ports)
		}
	}
}

// checkNetworkPolicy compares a sample with a pod. Nothing in the local stack enforces it.
func checkNetworkPolicy(f *fixture, component string, pod pods.Pod) {
	policy := readShipped[networkingv1.NetworkPolicy](f, "network-policies/"+component+".yaml").Spec
	if !selectorPicks(f, &policy.PodSelector, pod) {
		f.t.Errorf("the %s's policy doesn't select a pod with labels %v", component, pod.Labels)
	}
	open, needed, openToPeers := sets.New[int32](), sets.New[int32](), sets.New[int32]()
	for _, port := range pod.Spec.Containers[0].Ports {
		if port.Name != "probes" { // A pod's own node can always reach it.
			needed.Insert(port.ContainerPort)
		}
	}
	for _, rule := range policy.Ingress {
		fromPeers := slices.ContainsFunc(rule.From, func(from networkingv1.NetworkPolicyPeer) bool {
			return from.NamespaceSelector == nil && selectorPicks(f, from.PodSelector, pod)
		})
		for _, port := range rule.Ports {
			if open.Insert(port.Port.IntVal); fromPeers {
				openToPeers.Insert(port.Port.IntVal)
			}
		}
	}
	if !open.Equal(needed) {
		f.t.Errorf("the %s's policy opens %v, want %v", component, sets.List(open), sets.List(needed))
	}
	if component == "sink" && !openToPeers.Has(8080) {
		f.t.Error("the sink's policy keeps a standby from forwarding to the holder")
	}
}

func selectorPicks(f *fixture, selector *metav1.LabelSelector, pod pods.Pod) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	f.must(err)
	return parsed.Matches(labels.Set(pod.Labels))
}
