package names

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func on(node, port int, tags ...string) events.Instance {
	return events.Instance{
		ID: fmt.Sprint("i", port), Node: events.Node{Name: fmt.Sprint("n", node), Address: fmt.Sprint("192.0.2.", node)},
		Port: port, Tags: tags, Health: events.Passing, Weights: events.Weights{Passing: 1, Warning: 1},
	}
}

func withMeta(instance events.Instance, key, value string) events.Instance {
	instance.Meta = map[string]string{key: value}
	return instance
}

func specOf(t *testing.T, settings string) (spec sinks.IstioSinkSpec) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{sources: [{name: consul}], "+settings+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

// gapsOf gives the settings by name, for a service that has gone through the sink's own mapping. A decision's name ends in "!".
func gapsOf(t *testing.T, service string, instances []events.Instance, settings string) map[string]string {
	t.Helper()
	origin := events.Origin{Datacenter: "dc1"}
	catalog := Catalog{"mesh/consul", adapter.Catalog{Origin: origin, Services: map[string]adapter.Service{service: {Instances: instances}}}}
	plan := func(rule sinks.Settings) (*istiosink.Preview, map[string]istiosink.Service) {
		sink := &sinks.IstioSink{Spec: specOf(t, settings)}
		sink.Name, sink.Namespace = "istio", "mesh"
		sink.Spec.Services = append(sink.Spec.Services, sinks.ServiceRule{Name: "*", Settings: rule})
		preview, err := istiosink.NewPreview(sink, nil)
		if err != nil {
			t.Fatal(err)
		}
		return preview, preview.Update(map[string][]istiosink.View{service: {{Source: catalog.Source, Origin: origin, Instances: instances}}})
	}
	try := func(_ string, rule sinks.Settings, _ []Catalog) (istiosink.Service, error) {
		_, planned := plan(rule)
		return planned[service], nil
	}
	preview, planned := plan(sinks.Settings{})
	found, err := Comparison{Consul{[]Catalog{catalog}, catalog.Source}, planned, preview.Settings, try}.Gaps()
	if err != nil {
		t.Fatal(err)
	}
	gaps := map[string]string{}
	for _, gap := range found.LeftToDNS {
		gaps[gap.Name] = gap.Setting
	}
	for _, gap := range found.Decisions {
		gaps[gap.Name+"!"] = gap.Setting
	}
	return gaps
}

func TestSettingClosesItsGap(t *testing.T) {
	type instances = []events.Instance
	proxy := on(1, 80)
	proxy.Kind = "connect-proxy"
	for _, tc := range []struct {
		instances                    instances
		before, name, setting, after string
	}{
		{instances{on(1, 80, "Blue")}, "", "blue.web.service.consul", `hosts.tags: ["*"]`, `hosts: {tags: ["*"]}`},
		{instances{on(1, 80, "v1.2")}, "hosts: {tags: [blue]}", "v1.2.web.service.consul", `hosts.tags: ["*"]`, `hosts: {tags: ["*"]}`},
		{instances{on(1, 80)}, "", "web.service.dc1.consul", "hosts.datacenters: true", "hosts: {datacenters: true}"},
		{instances{on(1, 80, "blue")}, "hosts: {datacenters: true}", "blue.web.service.dc1.consul", `hosts.tags: ["*"]`, `hosts: {datacenters: true, tags: ["*"]}`},
		{instances{on(1, 80)}, "hosts: {suffix: service.corp}", "web.service.dc1.corp", "hosts.datacenters: true", "hosts: {suffix: service.corp, datacenters: true}"},
		{instances{withMeta(on(1, 80), "port-admin", "9901")}, "services: [{name: web, podSelector: {app: web}}]", "web.service.consul:9901!", "extraPorts: [{port: 9901}]", "extraPorts: [{port: 9901}], services: [{name: web, podSelector: {app: web}}]"},
		{
			instances{on(1, 4646, "http"), on(1, 4647, "rpc")}, `hosts: {tags: ["*"]}`, "http.web.service.consul:4647!",
			"extraPorts: [{port: 4647}]", `hosts: {tags: ["*"]}, extraPorts: [{port: 4647}]`,
		},
		{instances{on(1, 0), on(2, 80)}, "", "web.service.consul!", "port: 80", "port: 80"},
		{instances{on(1, 80)}, "exclude: true", "web.service.consul", "exclude: false", "exclude: false"},
		{instances{proxy}, "", "web.service.consul", "includeConnect: true", "includeConnect: true"},
		{instances{withMeta(on(1, 80), "external-source", "kubernetes")}, "", "web.service.consul", "includeKubernetes: true", "includeKubernetes: true"},
		{instances{on(1, 21000)}, "", "web.service.consul!", "port: 80", "port: 80"},
		{instances{on(1, 21000), on(2, 22000)}, "", "web.service.consul!", "port: 80", "port: 80"},
	} {
		t.Run(tc.name+" with "+tc.before, func(t *testing.T) {
			if gaps := gapsOf(t, "web", tc.instances, tc.before); gaps[tc.name] != tc.setting {
				t.Errorf("the gaps are %q, want the setting %q", gaps, tc.setting)
			}
			if setting, stays := gapsOf(t, "web", tc.instances, tc.after)[tc.name]; stays {
				t.Errorf("with %s the gap stays, and asks for %q", tc.after, setting)
			}
		})
	}
}

func TestGapsThatStay(t *testing.T) {
	critical := on(2, 81, "old")
	critical.Health = events.Critical
	for _, tc := range []struct {
		about, service string
		instances      []events.Instance
		want           []string
	}{
		{"interfaces", "web", []events.Instance{on(1, 4646), on(1, 4647)}, nil},
		{"tags that are no names", "web", []events.Instance{on(1, 80, "a=b", "two words", "")}, nil},
		{"an instance that Consul doesn't give", "web", []events.Instance{on(1, 80), critical}, nil},
		{"a service that Consul's DNS can't name", "beta.photos", []events.Instance{on(1, 0)}, nil},
		{"a high port that is well known", "web", []events.Instance{on(1, 27017)}, nil},
		{"a high port that machines share", "web", []events.Instance{on(1, 31000), on(2, 31000)}, nil},
		{"no port, which nothing can guess", "web", []events.Instance{on(1, 0)}, []string{"web.service.consul"}},
		{"a rewritten name", "my_app", []events.Instance{on(1, 80, "blue")}, []string{"my_app.service.consul"}},
		{"a tag that Istio refuses", "web", []events.Instance{on(1, 80, "a_b")}, []string{"a_b.web.service.consul", "a_b.web.service.dc1.consul"}},
	} {
		t.Run(tc.about, func(t *testing.T) {
			var got []string
			for name, setting := range gapsOf(t, tc.service, tc.instances, `hosts: {datacenters: true, tags: ["*"]}`) {
				got = append(got, strings.TrimSpace(name+" "+setting))
			}
			if slices.Sort(got); !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q with no setting", got, tc.want)
			}
		})
	}
}
