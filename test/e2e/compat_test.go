package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

// Patterns and CEL rules can't be compared as text, so the API server judges them by examples.
func TestCompatResourcesAreStillAccepted(t *testing.T) {
	t.Parallel()
	releases, err := pins.Read("accepted.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, release := range releases {
		objects, err := kube.Parse(release.Text)
		if err != nil {
			t.Fatal(err)
		}
		for _, object := range objects {
			if err := shared.DryRun(t.Context(), "default", object); err != nil {
				t.Errorf("%s accepted the %s %s: %v", release.Name, object.GetKind(), object.GetName(), err)
			}
		}
	}
}

func TestCompatPods(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	f.register(instance("web", 1))
	f.waitEndpoints("web", instance("web", 1))
	f.waitListings(1)
	programs := map[string]pods.Pod{"adapter": f.readyPod(f.Source()), "sink": f.readyPod(f.Sink()), "controller": f.controllerPod()}

	t.Run("metrics", func(t *testing.T) {
		f := f.within(t)
		// A counter shows only once it has counted.
		f.eventually(func(context.Context) error {
			facts := pins.Facts{}
			for program, pod := range programs {
				addMetrics(facts, program, f.scrape(pod))
			}
			return pins.Check("metrics.txt", facts)
		})
	})
	t.Run("routes and variables", func(t *testing.T) {
		f, facts := f.within(t), pins.Facts{}
		for program, pod := range programs {
			for _, route := range []string{"8081/healthz", "8081/readyz", "9090/metrics"} {
				addRoute(f, facts, program, pod, route)
			}
			for _, variable := range pod.Spec.Containers[0].Env {
				facts.Add(program, "$"+variable.Name)
			}
			for _, port := range pod.Spec.Containers[0].Ports {
				facts.Add(program, "port "+port.Name, fmt.Sprint(port.ContainerPort))
			}
		}
		addRoute(f, facts, "sink", programs["sink"], "8080/")
		for program, deployment := range map[string]kube.Ref{
			"adapter": f.ref("deployment", "consulsource-consul"), "sink": f.ref("deployment", "istiosink-istio"), "controller": controllerDeployment,
		} {
			// Kubernetes refuses any change of a selector, which would stop an upgrade.
			facts.Add(program, "deployment "+deployment.Name, metav1.FormatLabelSelector(readAs[appsv1.Deployment](f, deployment).Spec.Selector))
		}
		facts.Add("sink", "service istiosink-istio", fmt.Sprint(readAs[corev1.Service](f, f.ref("service", "istiosink-istio")).Spec.Ports[0].Port))
		f.must(pins.Check("pods.txt", facts))

		for variable, program := range map[string]string{"ADAPTER_IMAGE": "adapter", "SINK_IMAGE": "sink"} {
			image := corev1.EnvVar{Name: variable, Value: programs[program].Spec.Containers[0].Image}
			if !slices.Contains(programs["controller"].Spec.Containers[0].Env, image) {
				t.Errorf("the %s runs %s, which is not the controller's %s", program, image.Value, variable)
			}
		}
	})
}

func addRoute(f *fixture, facts pins.Facts, program string, pod pods.Pod, route string) {
	request, err := http.NewRequestWithContext(f.ctx(), http.MethodGet, "http://"+net.JoinHostPort(pod.Status.PodIP, route), nil)
	f.must(err)
	response, err := http.DefaultClient.Do(request)
	f.must(err)
	f.must(response.Body.Close())
	facts.Add(program, "GET :"+route, fmt.Sprint(response.StatusCode))
}

// addMetrics leaves out what is the Go runtime's or OpenTelemetry's to name.
func addMetrics(facts pins.Facts, program string, metrics pods.Metrics) {
	for name, family := range metrics {
		if !strings.HasPrefix(name, "eventing_consul_") && !strings.HasPrefix(name, "kn_workqueue_") {
			continue
		}
		facts.Add(program, name, strings.ToLower(family.GetType().String()))
		for _, series := range family.GetMetric() {
			for _, label := range series.GetLabel() {
				if !strings.HasPrefix(label.GetName(), "otel_") {
					facts.Add(program, name, "label="+label.GetName())
				}
			}
		}
	}
}
