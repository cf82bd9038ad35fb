package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const routingRules = `
spec:
  endpoints: %s
  services:
  - {name: vault, hosts: {tags: [active]}}
  - {name: nomad, splitByTag: [{tag: http, protocol: HTTP}, {tag: rpc}]}
  - {name: strict, ports: [{name: admin, port: 81}]}
  - {name: "dns-*", resolution: DNS}
  - {name: "robin-*", resolution: DNS_ROUND_ROBIN}
  - {name: "static-*", resolution: STATIC}
  - {name: "none-*", resolution: NONE}
  - {name: shop, podSelector: {app: shop}, podPort: 9000}
`

const subsetRoute = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: reviews}
spec:
  host: %[1]s
  subsets: [{name: v1, labels: {version: v1}}, {name: v2, labels: {version: v2}}, {name: canary, labels: {tag.consul.knative.dev/canary: "true"}}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: reviews}
spec:
  hosts: [%[1]s]
  http: [{route: [{destination: {host: %[1]s, subset: v1}}]}]
`

const shopPod = `
apiVersion: v1
kind: Pod
metadata: {name: shop, labels: {app: shop}}
spec:
  terminationGracePeriodSeconds: 1
  containers: [{name: shop, image: ` + pods.PauseImage + `}]
`

func TestRouting(t *testing.T) {
	t.Parallel()
	for _, endpoints := range endpointForms {
		t.Run(endpoints, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{sink: fmt.Sprintf(routingRules, endpoints), sidecar: xds.Options{Listeners: true}})
			for name, test := range map[string]func(*fixture){
				"subset": routesBySubset, "tag host": tagHostFailsOver, "split by tag": splitsByTag, "named ports": routesNamedPorts,
				"resolutions": resolvesEachWay, "no wildcard listener": listensOnVirtualIPs, "VMs and pods": movesToPodsAndBack,
			} {
				t.Run(name, func(t *testing.T) { test(f.within(t)) })
			}
		})
	}
}

func routesBySubset(f *fixture) {
	host := f.host("reviews")
	v1 := taggedInstance("reviews", 1, 9080, "version|v1", "protocol|http")
	v2 := taggedInstance("reviews", 2, 9080, "version=v2", "protocol=http", "Canary")
	f.register(v1, v2)
	f.apply(fmt.Sprintf(subsetRoute, host))
	f.waitCluster(host, 9080, "v1", v1.Endpoint())
	f.waitCluster(host, 9080, "v2", v2.Endpoint())
	f.waitCluster(host, 9080, "canary", v2.Endpoint())
	f.eventually(func(context.Context) error {
		for _, virtual := range f.sidecar.View().Routes["9080"].GetVirtualHosts() {
			if slices.Contains(virtual.GetDomains(), host) && virtual.GetRoutes()[0].GetRoute().GetCluster() == "outbound|9080|v1|"+host {
				return nil
			}
		}
		return fmt.Errorf("no route leads from %s to its subset v1", host)
	})
}

func tagHostFailsOver(f *fixture) {
	one, two := taggedInstance("vault", 1, 8200, "active"), taggedInstance("vault", 2, 8200, "standby")
	f.register(one, two)
	f.waitEndpoints("active.vault", one)
	one.Tags = []string{"standby"}
	f.register(one)
	f.waitEndpoints("active.vault")
	two.Tags = []string{"active"}
	f.register(two)
	f.waitEndpoints("active.vault", two)
	f.waitEndpoints("vault", one, two)
}

func splitsByTag(f *fixture) {
	http, rpc, serf := taggedInstance("nomad", 1, 4646, "http"), taggedInstance("nomad", 1, 4647, "rpc"), taggedInstance("nomad", 1, 4648, "serf")
	f.register(http, rpc, serf)
	f.waitCluster(f.host("http.nomad"), 4646, "", http.Endpoint())
	f.waitCluster(f.host("rpc.nomad"), 4647, "", rpc.Endpoint())
	f.waitEndpoints("nomad", serf)
}

func routesNamedPorts(f *fixture) {
	withAdmin := func(service string) consul.Instance {
		i := instance(service, 1)
		i.Meta = map[string]string{"port-admin": "9901"}
		return i
	}
	has, lacks := withAdmin("loose"), instance("loose", 2)
	f.register(has)
	f.waitCluster(f.host("loose"), 9901, "", "192.0.2.1:9901")
	lost := f.sidecar.Expect(func(v *xds.View) bool { return len(v.Endpoints(f.host("loose"), 9901, "")) == 0 })
	f.register(lacks)
	f.waitCluster(f.host("loose"), 9901, "", "192.0.2.1:9901", "192.0.2.2:9901")
	f.waitHost(f.host("admin.port.loose"), "192.0.2.1:9901")
	f.deregister(lacks)
	f.waitHost(f.host("loose"), has.Endpoint(), "192.0.2.1:9901")
	if !lost.Cancel() {
		f.t.Error("the host lost a port when an instance came that doesn't register it")
	}

	f.register(instance("strict", 2))
	f.register(withAdmin("strict"))
	f.waitCluster(f.host("strict"), 81, "", "192.0.2.1:9901")
	f.waitCluster(f.host("strict"), 8080, "", "192.0.2.1:8080")

	f.place(onNode("kratos", 1, func(p *placed) {
		p.edit = func(s *api.AgentService) {
			s.TaggedAddresses = map[string]api.ServiceAddress{"grpc": {Address: "grpc://192.0.2.1:9000", Port: 9000}}
		}
	}))
	f.waitCluster(f.host("kratos"), 9000, "", "192.0.2.1:9000")
}

func resolvesEachWay(f *fixture) {
	const ip, name = "192.0.2.1", "vm.corp.example"
	for _, c := range []struct {
		service    string
		registered []string
		discovery  string
		routed     []string
	}{
		{"auto-ip", []string{ip}, "EDS", []string{ip + ":7100"}},
		{"auto-mixed", []string{ip, name}, "STRICT_DNS", []string{ip + ":7100", name + ":7100"}},
		{"static-mixed", []string{name, ip}, "EDS", []string{ip + ":7100"}},
		{"dns-ip", []string{ip}, "STRICT_DNS", []string{ip + ":7100"}},
		{"robin-one", []string{name}, "LOGICAL_DNS", []string{name + ":7100"}},
		{"robin-two", []string{ip, name}, "STRICT_DNS", []string{ip + ":7100", name + ":7100"}},
		{"none-ip", []string{"192.0.2.77"}, "ORIGINAL_DST", nil},
	} {
		for _, address := range c.registered {
			f.register(consul.Instance{Service: c.service, Address: address, Port: 7100})
		}
		f.waitHost(f.host(c.service), c.routed...)
		if got := f.sidecar.View().Clusters(f.host(c.service))[0].Config; got.GetType().String() != c.discovery {
			f.t.Errorf("%s is a cluster of type %s %v, want %s", c.service, got.GetType(), got.GetClusterType(), c.discovery)
		}
	}
	f.waitListener("192.0.2.77", 7100)
}

func listensOnVirtualIPs(f *fixture) {
	for _, i := range []consul.Instance{
		taggedInstance("tunnel", 1, 443), taggedInstance("site", 1, 443, "secure=true"), taggedInstance("postgres", 1, 5432),
	} {
		f.register(i)
		f.waitEndpoints(i.Service, i)
		address := f.serviceEntryOf(f.host(i.Service)).Spec.Addresses[0]
		if !strings.HasPrefix(address, "241.") {
			f.t.Errorf("%s has the address %s, want one in 241.0.0.0/8", i.Service, address)
		}
		f.waitListener(address, i.Port)
		if got := f.sidecar.View().ListenersOn(i.Port); slices.Contains(got, "0.0.0.0") || slices.Contains(got, "::") {
			f.t.Errorf("port %d has a wildcard listener: %v", i.Port, got)
		}
	}
}

func movesToPodsAndBack(f *fixture) {
	host, vm := f.host("shop"), instance("shop", 1)
	f.register(vm)
	f.waitCluster(host, 8080, "", vm.Endpoint())
	before := f.serviceEntryOf(host)

	f.apply(shopPod)
	var pod string
	f.eventually(func(ctx context.Context) error {
		found, err := f.stack.Pods.List(ctx, f.Namespace, "app=shop")
		if err != nil || len(found) == 0 || !found[0].Ready() {
			return errors.Join(errors.New("the pod is not Ready"), err)
		}
		pod = found[0].Status.PodIP + ":9000"
		return nil
	})
	f.waitCluster(host, 8080, "", pod, vm.Endpoint())
	f.deregister(vm)
	f.waitCluster(host, 8080, "", pod)
	f.register(vm)
	f.waitCluster(host, 8080, "", pod, vm.Endpoint())
	if after := f.serviceEntryOf(host); after.UID != before.UID || after.Generation != before.Generation {
		f.t.Errorf("the move changed the ServiceEntry from %v to %v", &before.Spec, &after.Spec)
	}

	named := consul.Instance{Service: "shop", Address: "vm.corp.example", Port: 8080}
	f.register(named)
	f.waitCluster(host, 8080, "", pod, vm.Endpoint(), named.Endpoint())
	f.deregister(named)
	f.delete(f.ref("pod", "shop"))
	f.waitCluster(host, 8080, "", vm.Endpoint())
}
