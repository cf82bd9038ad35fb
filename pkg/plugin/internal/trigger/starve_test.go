package trigger

import (
	"strings"
	"testing"

	duckv1 "knative.dev/pkg/apis/duck/v1"
	"sigs.k8s.io/yaml"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestStarvation(t *testing.T) {
	source := &sources.ConsulSource{}
	source.Namespace, source.Name, source.Status.Datacenter = "mesh", "consul", "dc1"
	source.Spec.CloudEventOverrides = &duckv1.CloudEventOverrides{Extensions: map[string]string{"team": "a"}}
	const listed, all, health = "catalog.listed", "service.registered, service.updated, service.deregistered, service.synced", "on health"

	// Each key holds the specs of a sink's Triggers.
	for specs, want := range map[string]struct {
		faults []string
		unsure bool
	}{
		`{}`: {},
		`{filters: [{prefix: {type: dev.knative.consul.}}, {exact: {datacenter: dc1, team: a}}]}`: {},
		`{filters: [{any: [{exact: {subject: web}}, {suffix: {type: .listed}}]}]}`:                {},
		`{filters: [{exact: {subject: web}}]}, {filters: [{suffix: {type: .listed}}]}`:            {},
		`{filters: [{suffix: {source: /consul}}], filter: {attributes: {health: passing}}}`:       {},
		`{filter: {attributes: {type: ""}}}`:                                                      {},
		`{filters: [{prefix: {type: dev.knative.consul.service.}}]}`:                              {faults: []string{listed}},
		`{filter: {attributes: {subject: web}}}`:                                                  {faults: []string{listed}},
		`{filter: {attributes: {health: passing}}}`:                                               {faults: []string{listed, health}},
		`{filters: [{not: {exact: {health: critical}}}]}`:                                         {faults: []string{health}},
		`{filters: [{not: {exact: {previoushealth: critical}}}]}`:                                 {faults: []string{health}},
		`{filters: [{not: {suffix: {type: .synced}}}]}`:                                           {faults: []string{"service's service.synced"}},
		`{filters: [{all: [{exact: {datacenter: dc2}}]}]}`:                                        {faults: []string{listed, all}},
		`{filters: [{cesql: "subject != 'health'"}]}`:                                             {unsure: true},
		`{filters: [{not: {cesql: "health = 'critical'"}}]}`:                                      {faults: []string{health}, unsure: true},
	} {
		var parsed []Spec
		if err := yaml.UnmarshalStrict([]byte("["+specs+"]"), &parsed); err != nil {
			t.Fatal(err)
		}
		var triggers []*Trigger
		for _, spec := range parsed {
			triggers = append(triggers, &Trigger{Spec: spec})
		}
		faults, unsure := Starvation(triggers, source, "web")
		right := unsure == want.unsure && len(faults) == len(want.faults)
		for i := 0; right && i < len(faults); i++ {
			right = strings.Contains(faults[i], want.faults[i])
		}
		if !right {
			t.Errorf("%s: got %q and unsure=%t, want %+v", specs, faults, unsure, want)
		}
	}
}

func TestWithholds(t *testing.T) {
	for filter, want := range map[string]bool{
		`{prefix: {subject: db}}`:                               true,
		`{prefix: {subject: w}}`:                                false,
		`{exact: {health: warning}}`:                            false,
		`{cesql: "type LIKE '%.listed' OR subject LIKE 'db%'"}`: true,
		`{cesql: "subject LIKE 'w%'"}`:                          false,
		`{cesql: "sequence = 'x'"}`:                             false,
		`{cesql: "subject LIKE ("}`:                             false,
	} {
		trigger := &Trigger{}
		if err := yaml.UnmarshalStrict([]byte("{filters: ["+filter+"]}"), &trigger.Spec); err != nil {
			t.Fatal(err)
		}
		if got := Withholds([]*Trigger{trigger}, &sources.ConsulSource{}, "web"); got != want {
			t.Errorf("%s withholds web: %t, want %t", filter, got, want)
		}
	}
}
