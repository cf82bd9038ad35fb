package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func TestMonitoringFitsThePods(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.applyRegistrar("")
	f.register(instance("web", 1), instance("down", 2).WithStatus("critical"))
	f.waitEndpoints("web", instance("web", 1))
	// Amid a change of output, a sink has the metrics of both.
	old := f.readyPod(f.Sink())
	f.patch(f.Sink(), stack.OverMCP)
	f.waitExit(old)
	f.followSink()
	f.changeFlows("a change through both outputs", time.Now())
	adapter, sink := f.readyPod(f.Source()), f.readyPod(f.Sink())
	registrar := f.readyPod(f.Registrar())
	f.must(postUnsignedListing(f, sink))

	page, err := manual.Read("docs/reference/metrics.md")
	f.must(err)
	queries := append(alertQueries(f), dashboardQueries(f)...)
	// A counter shows only once it has counted, which may be just after the sidecar has the endpoint.
	f.eventually(func(ctx context.Context) error {
		served, err := scrapeServed(ctx, adapter, sink, registrar)
		if err != nil {
			return err
		}
		faults := []error{served.checkPage(page)}
		for _, query := range queries {
			faults = append(faults, served.checkQuery(query))
		}
		return errors.Join(faults...)
	})

	if fromController := f.scrape(f.controllerPod()); fromController.Sum("kn_workqueue_adds_total") == 0 {
		t.Errorf("the controller has no work queue metrics among %v", slices.Sorted(maps.Keys(fromController)))
	}

	checkPodMonitor(f, adapter, sink, registrar)
}

// postUnsignedListing makes the series that the alert on signatures reads.
func postUnsignedListing(f *fixture, sink pods.Pod) error {
	event := fmt.Sprintf(`{"specversion": "1.0", "id": "1", "type": %q, "source": %q}`,
		events.TypeCatalogListed, events.Source(f.Namespace, "consul"))
	response, err := http.Post("http://"+net.JoinHostPort(sink.Status.PodIP, "8080"), "application/cloudevents+json", strings.NewReader(event))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// alertQueries also checks that each alert links to its own step in the manual.
func alertQueries(f *fixture) (queries []promQuery) {
	page, err := manual.Read("docs/reference/alerts.md")
	f.must(err)
	type rule struct {
		Alert, Expr string
		Annotations map[string]string
	}
	for _, group := range readShipped[struct {
		Spec struct{ Groups []struct{ Rules []rule } }
	}](f, "monitoring/alerts.yaml").Spec.Groups {
		for _, r := range group.Rules {
			link := r.Annotations["runbook_url"]
			if !strings.HasSuffix(link, "/"+page.Path+"#"+strings.ToLower(r.Alert)) || !strings.Contains(page.Prose, "\n## "+r.Alert+"\n") {
				f.t.Errorf("%s links to %q, which is not its section of %s", r.Alert, link, page.Path)
			}
			queries = append(queries, promQuery{r.Expr, r.Annotations["summary"] + r.Annotations["description"]})
		}
	}
	if sections := strings.Count(page.Prose, "\n## "); sections != len(queries) {
		f.t.Errorf("%s has %d sections for %d alerts", page.Path, sections, len(queries))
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
