package pipeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// routes tells all that istiod would make of the cluster, a line for each port of each host.
func (f *fixture) routes() (lines []string) {
	for name, host := range f.hostsInCluster() {
		spec := &host.Spec
		endpoints := slices.Clone(spec.Endpoints)
		for _, object := range f.objects {
			if entry, ok := object.(*istio.WorkloadEntry); ok && spec.WorkloadSelector != nil && (translate.Host{Entry: host}).Routes(entry) {
				endpoints = append(endpoints, &entry.Spec)
			}
		}
		for _, port := range spec.Ports {
			var targets []string
			for _, endpoint := range endpoints {
				targets = append(targets, fmt.Sprint(endpoint.Address, ":", translate.TargetPort(port, endpoint.Ports), endpoint.Network, endpoint.ServiceAccount))
			}
			slices.Sort(targets)
			lines = append(lines, fmt.Sprintln(name, port.Number, port.Protocol, targets, spec.Addresses, spec.Resolution, spec.Location,
				spec.ExportTo, spec.SubjectAltNames, host.Labels["team"], spec.WorkloadSelector.GetLabels()["app"]))
		}
	}
	slices.Sort(lines)
	return lines
}

func (f *fixture) registerHealthyCatalog() {
	f.register("east", "web", "tags: [active], meta: {owner: blue, port-admin: '9901'}, port: 80", "tags: [standby], meta: {port-admin: '9901'}, port: 80")
	f.register("west", "web", "address: 10.1.0.1, port: 80, meta: {port-admin: '9901'}")
	f.register("east", "api", "meta: {protocol: grpc}", "meta: {protocol: grpc}")
	f.register("east", "db", "tags: [active]", "tags: [standby]")
	f.register("east", "nomad", "address: 10.0.0.1, port: 4646, tags: [http]", "address: 10.0.0.1, port: 4647, tags: [rpc]")
	f.settleFully()
}

func TestSettingsReachRestoredServices(t *testing.T) {
	for _, setting := range []string{
		"hosts: {suffix: corp.example}", "hosts: {aliases: ['{name}', '{name}.{dc}.example']}", "hosts: {datacenters: true}",
		"services: [{name: db, hosts: {tags: [active]}}]", "services: [{name: web, hosts: {tags: ['*']}}]", "hosts: {mergeDatacenters: true}",
		"services: [{name: db, port: 5432, virtualIP: 241.0.0.1}]", "services: [{name: web, protocol: HTTP2}]", "services: [{name: db, defaultProtocol: HTTP}, {name: api, defaultProtocol: HTTP}]",
		"services: [{name: web, ports: [{name: admin, port: 9000}]}]", "extraPorts: [{port: 9100}]", "services: [{name: db, splitByTag: [{tag: standby}]}]",
		"location: MESH_EXTERNAL, resolution: DNS", "resolution: NONE", "exportTo: [staging], subjectAltNames: [x]", "network: far, serviceAccount: vm",
		"entryMetadata: {labels: {team: blue}}", "virtualIPRange: 242.0.0.0/8", "services: [{name: db, podSelector: {app: db}, podPort: 9000}]",
		"services: [{match: {meta: {owner: blue}}, exportTo: [blue]}, {match: {tags: [active]}, protocol: TLS}]", "services: [{name: db, exclude: true}]",
	} {
		for _, form := range []string{"WorkloadEntries", "Inline"} {
			plain := "endpoints: " + form
			for _, change := range [][2]string{{plain, plain + ", " + setting}, {plain + ", " + setting, plain}} {
				if change[1] == plain && (strings.Contains(setting, "exclude") || strings.Contains(setting, "port: 5432") || strings.Contains(setting, "port: 9000}]}")) {
					continue // An excluded service has nothing to be restored from, and only all its instances can show a port to be theirs.
				}
				t.Run(change[0]+" to "+change[1], func(t *testing.T) {
					live, restored := startWith(t, change[0]), startWith(t, change[0])
					live.registerHealthyCatalog()
					restored.registerHealthyCatalog()
					before := live.routes()
					live.Configure(live.now, live.configOf(live.sinkWith(change[1])))
					restored.start(restored.sinkWith(change[1]))
					live.settleFully()
					restored.settleFully()
					if diff := cmp.Diff(live.routes(), restored.routes()); diff != "" {
						t.Errorf("(-with the instances +restored):\n%s", diff)
					}
					if change[0] == plain && slices.Equal(before, live.routes()) {
						t.Error("the setting changes nothing")
					}
				})
			}
		}
	}
}

func TestTheEndOfASplitWaitsForTheInstances(t *testing.T) {
	f := startWith(t, "services: [{name: nomad, splitByTag: [{tag: http}, {tag: rpc}]}]")
	f.registerHealthyCatalog()
	f.start(f.sinkWith(""))
	if wrote := f.settleFully(); wrote != "" {
		t.Errorf("wrote %q, which would send one role's traffic to the other", wrote)
	}
}

func TestARestartChangesNothing(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		some := func(fields ...string) string {
			return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" || random.IntN(3) > 0 }), ", ")
		}
		spec := some(
			"hosts: {"+some("suffix: corp.example", "aliases: ['{name}', '{name}.{dc}']", "datacenters: true", "mergeDatacenters: true", pick("tags: [a]", "tags: ['*']"))+"}",
			"port: 80", "defaultProtocol: HTTP", "extraPorts: [{port: 9100}]", "splitByTag: [{tag: b}]", "resolution: "+pick("DNS", "STATIC", "NONE", "DNS_ROUND_ROBIN"),
			"endpoints: "+pick("Inline", "Auto"), "labels: {"+some("tags: []", "meta: []")+"}", "health: {keepAllWhenAllFail: true}", "network: far",
			"services: ["+some("{name: web, podSelector: {app: web}}", "{match: {tags: [a]}, exportTo: [a]}", "{match: {meta: {owner: '*'}}, protocol: TLS}")+"]")
		f := startWith(t, spec)
		for range 12 {
			instances := make([]string, random.IntN(4))
			for i := range instances {
				instances[i] = some("health: critical", "port: "+pick("80", "81", "31000", "3306"), "tags: ["+some("a", "b", "k=v", pick("udp", "", ""))+"]",
					"meta: {"+some("owner: blue", "port-admin: '9901'", "grpc_port: '9090'", "app: web", pick("protocol: grpc", "secure: 'true'", "secure: 'false'"))+"}", "address: "+pick("10.0.0.1", "vm.example", "db.service.consul"))
			}
			f.register(pick("east", "west"), pick("web", "db", "a.web", "odd name"), instances...)
			f.settle()
		}
		f.settleFully()
		before := maps.Clone(f.objects)
		if random.IntN(2) == 0 {
			f.checkpoint = f.Checkpoint()
		}
		f.TakeHistory()
		f.start(f.sinkWith(spec))
		if wrote, history := f.settleFully(), f.TakeHistory(); wrote != "" || len(history) > 0 {
			t.Errorf("seed %d, {%s}: wrote %q, with the history %+v", seed, spec, wrote, history)
			for key, object := range before {
				if f.objects[key] != object {
					t.Logf("before %v\nafter  %v", object, f.objects[key])
				}
			}
		}
	}
}
