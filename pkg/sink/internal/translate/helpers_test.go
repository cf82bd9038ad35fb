package translate_test

import (
	stdcmp "cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

func parse[T sinks.IstioSinkSpec | events.Instance](t *testing.T, text string, into *T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), into); err != nil {
		t.Fatal(err)
	}
}

// sinkWith gives a sink of two sources, with more fields in flow YAML.
func sinkWith(t *testing.T, spec string) *sinks.IstioSink {
	t.Helper()
	sink := &sinks.IstioSink{Spec: sinks.IstioSinkSpec{Sources: []sinks.Source{{Name: "dc1"}, {Name: "dc2"}}}}
	sink.Name, sink.Namespace = "istio", "mesh"
	parse(t, spec, &sink.Spec)
	return sink
}

// viewOf gives a datacenter's instances. Unless its flow YAML says otherwise, the nth passes at 10.0.<dc>.<n>:8080.
func viewOf(t *testing.T, dc int, instances ...string) catalog.View {
	t.Helper()
	view := catalog.View{Source: fmt.Sprint("mesh/dc", dc), Origin: events.Origin{Datacenter: fmt.Sprint("dc", dc)}}
	for i, text := range instances {
		instance := events.Instance{
			ID: "id", Node: events.Node{Name: fmt.Sprint("node", i+1), Address: fmt.Sprint("10.9.9.", i+1)},
			Address: fmt.Sprintf("10.0.%d.%d", dc, i+1), Port: 8080, Health: events.Passing, Weights: events.Weights{Passing: 1, Warning: 1},
		}
		parse(t, text, &instance)
		view.Instances = append(view.Instances, instance)
	}
	return view
}

type outcome struct {
	translate.Service
	reasons []string
	said    string
}

func run(t *testing.T, spec, service string, previous outcome, views ...catalog.View) outcome {
	t.Helper()
	return runAmong(t, spec, service, previous, catalog.Fixed{service: views})
}

func runAmong(t *testing.T, spec, service string, previous outcome, all catalog.Fixed) outcome {
	t.Helper()
	return runIn(t, &clusterview.View{}, spec, service, previous, all)
}

func runIn(t *testing.T, cluster *clusterview.View, spec, service string, previous outcome, all catalog.Fixed) outcome {
	t.Helper()
	mapping, err := translate.NewMapping(sinkWith(t, spec))
	if err != nil {
		t.Fatal(err)
	}
	var log problem.Log
	result := outcome{Service: translate.Build(translate.Resolve(translate.Input{Name: service, Mapping: mapping, Catalog: all, Cluster: cluster, Previous: previous.Service}, &log))}
	for _, p := range log.Problems(service) {
		result.reasons, result.said = append(result.reasons, p.Reason), result.said+p.Message+"\n"
	}
	return result
}

// routes tells where Istio would send each port of each host, as "host:port PROTOCOL endpoints".
func (o outcome) routes() []string {
	var lines []string
	for _, host := range o.Hosts {
		for _, port := range host.Entry.Spec.Ports {
			line := fmt.Sprintf("%s:%d %s", strings.TrimSuffix(host.Name(), ".service.consul"), port.Number, stdcmp.Or(port.Protocol, "-"))
			for _, endpoint := range host.Entry.Spec.Endpoints {
				line += fmt.Sprintf(" %s:%d", endpoint.Address, translate.TargetPort(port, endpoint.Ports))
			}
			for _, entry := range o.WorkloadEntries() {
				if isSelected(host.Entry, entry) {
					line += fmt.Sprintf(" %s:%d", entry.Spec.Address, translate.TargetPort(port, entry.Spec.Ports))
				}
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// sortedRoutes is for comparing the two forms, which list their endpoints in different orders.
func (o outcome) sortedRoutes() []string {
	lines := o.routes()
	for i, line := range lines {
		fields := strings.Fields(line)
		slices.Sort(fields[2:])
		lines[i] = strings.Join(fields, " ")
	}
	return lines
}

func isSelected(host *istio.ServiceEntry, entry *istio.WorkloadEntry) bool {
	with := maps.Clone(entry.Spec.Labels)
	maps.Copy(with, host.Spec.WorkloadSelector.GetLabels())
	return host.Spec.WorkloadSelector != nil && maps.Equal(with, entry.Spec.Labels)
}

func same[T string | []string | map[string]string](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
