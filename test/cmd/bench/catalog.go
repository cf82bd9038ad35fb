package main

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const servicePort = 8080

// shape is how a catalog's instances are registered.
type shape string

const (
	// plain gives each instance an IP address of its own. Ten share a node.
	plain shape = ""
	// nomad puts them on 100 machines with dynamic ports. Every second service has two on one machine.
	nomad shape = "Nomad"
	// spring gives each the hostname of its node, which ten share.
	spring shape = "Spring"
)

const nomadMachines = 100

// catalog is so many services of so many instances.
type catalog struct {
	shape               shape
	prefix              string
	services, instances int
}

func (c catalog) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %d × %d", c.shape, c.services, c.instances))
}

func (c catalog) as(s shape) catalog {
	c.shape = s
	return c
}

func (c catalog) size() int { return c.services * c.instances }

func (c catalog) name(service int) string { return fmt.Sprintf("%s-%04d", c.prefix, service) }

func (c catalog) instance(service, number int) consul.Instance {
	serial := number*c.services + service
	i := consul.Instance{
		Service: c.name(service), Address: address(serial), Port: servicePort, Tags: []string{"version|v1"},
		Node: fmt.Sprintf("%s-node-%d", c.prefix, serial/10), NodeAddress: address(serial / 10),
	}
	switch c.shape {
	case nomad:
		machine := (service + 7*number) % nomadMachines
		if service%2 == 0 && number == 1 {
			machine = service % nomadMachines
		}
		i.Node = fmt.Sprint("client-", machine)
		i.NodeAddress = address(machine)
		i.Address = i.NodeAddress
		i.Port = 20000 + (service*37+number*101)%12000
	case spring:
		i.Address = i.Node + ".example"
		i.Tags = append(i.Tags, "secure=false")
	}
	return i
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
			addresses := []string{instance.Endpoint()}
			if strings.HasSuffix(instance.Address, ".example") {
				addresses = append(addresses, net.JoinHostPort(instance.NodeAddress, strconv.Itoa(instance.Port)))
			}
			isInstance := func(e xds.Endpoint) bool { return slices.Contains(addresses, e.Address) }
			return want != slices.ContainsFunc(view.Endpoints(host(instance.Service), servicePort, ""), isInstance)
		})
	}
}
