package main

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const servicePort = 8080

// catalog is so many services of so many instances. Ten instances share a node.
type catalog struct {
	prefix              string
	services, instances int
}

func (c catalog) String() string { return fmt.Sprintf("%d × %d", c.services, c.instances) }

func (c catalog) size() int { return c.services * c.instances }

func (c catalog) name(service int) string { return fmt.Sprintf("%s-%04d", c.prefix, service) }

func (c catalog) instance(service, number int) consul.Instance {
	serial := number*c.services + service
	return consul.Instance{
		Service: c.name(service), Address: address(serial), Port: servicePort, Tags: []string{"version|v1"},
		Node: fmt.Sprintf("%s-node-%d", c.prefix, serial/10), NodeAddress: address(serial / 10),
	}
}

func (c catalog) all() (instances []consul.Instance) {
	for service := range c.services {
		for number := range c.instances {
			instances = append(instances, c.instance(service, number))
		}
	}
	return instances
}

// isSynced holds when a sidecar has every instance.
func (c catalog) isSynced(view *xds.View) bool {
	for service := c.services - 1; service >= 0; service-- {
		if len(view.Endpoints(host(c.name(service)), servicePort, "")) != c.instances {
			return false
		}
	}
	return true
}

// address counts through 198.18.0.0/15, which is set aside for benchmarks. Nothing connects to it.
func address(serial int) string {
	return netip.AddrFrom4([4]byte{198, 18 + byte(serial>>16), byte(serial >> 8), byte(serial)}).String()
}

func host(service string) string { return service + ".service.consul" }

// isRouted holds when all of the instances get traffic, or none does.
func isRouted(want bool, instances ...consul.Instance) xds.Condition {
	return func(view *xds.View) bool {
		return !slices.ContainsFunc(instances, func(instance consul.Instance) bool {
			address := instance.Endpoint()
			return want != slices.ContainsFunc(view.Endpoints(host(instance.Service), servicePort, ""), func(e xds.Endpoint) bool { return e.Address == address })
		})
	}
}
