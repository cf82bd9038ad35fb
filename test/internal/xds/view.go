package xds

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	clusterv3 "github.com/envoyproxy/go-control-plane/envoy/config/cluster/v3"
	listenerv3 "github.com/envoyproxy/go-control-plane/envoy/config/listener/v3"
	routev3 "github.com/envoyproxy/go-control-plane/envoy/config/route/v3"
)

// View is what a sidecar knows. Looking up a host costs the same however many there are.
type View struct {
	Pushes Pushes
	// Updated is when the last response arrived.
	Updated time.Time
	// Listeners is keyed by address:port, and Routes by name, which for outbound HTTP is the port.
	Listeners map[string]*listenerv3.Listener
	Routes    map[string]*routev3.RouteConfiguration

	hosts     map[string][]Cluster
	endpoints map[string][]Endpoint
}

// Pushes counts responses by type.
type Pushes struct{ CDS, EDS, LDS, RDS int }

// Cluster is one port and subset of a host.
type Cluster struct {
	Port   int
	Subset string
	Config *clusterv3.Cluster
}

// Endpoint is an upstream, from EDS or from within a DNS cluster.
type Endpoint struct {
	// Address is host:port.
	Address          string
	Weight, Priority uint32
	// Locality is region/zone/subzone, without empty parts at the end.
	Locality string
	// Telemetry is workload;namespace;canonical service;canonical revision;cluster, as a sidecar's metrics name it.
	Telemetry string
}

func newView() View {
	return View{Routes: map[string]*routev3.RouteConfiguration{}, endpoints: map[string][]Endpoint{}}
}

// clone copies only the maps that responses are merged into. The others are replaced whole.
func (v *View) clone() *View {
	clone := *v
	clone.Routes, clone.endpoints = maps.Clone(v.Routes), maps.Clone(v.endpoints)
	return &clone
}

// Hosts returns every host, sorted.
func (v *View) Hosts() []string { return slices.Sorted(maps.Keys(v.hosts)) }

// HasHost reports whether a host has a cluster.
func (v *View) HasHost(host string) bool { return len(v.hosts[host]) > 0 }

// Clusters returns a host's clusters.
func (v *View) Clusters(host string) []Cluster { return v.hosts[host] }

// Ports returns a host's service ports, sorted.
func (v *View) Ports(host string) []int {
	var ports []int
	for _, cluster := range v.hosts[host] {
		if cluster.Subset == "" {
			ports = append(ports, cluster.Port)
		}
	}
	slices.Sort(ports)
	return ports
}

// Endpoints returns the endpoints of one port of a host, sorted. The subset may be empty.
func (v *View) Endpoints(host string, port int, subset string) []Endpoint {
	return v.endpoints["outbound|"+strconv.Itoa(port)+"|"+subset+"|"+host]
}

// BehindWaypoint returns the endpoints to which a waypoint sends the TCP calls for one port of a host.
func (v *View) BehindWaypoint(host string, port int) []Endpoint {
	return v.endpoints["inbound-vip|"+strconv.Itoa(port)+"|tcp|"+host]
}

// Addresses returns the address:port of a host's endpoints on all of its ports, sorted.
func (v *View) Addresses(host string) []string {
	var addresses []string
	for _, port := range v.Ports(host) {
		addresses = append(addresses, AddressesOf(v.Endpoints(host, port, ""))...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// AddressesOf returns the address:port of each endpoint.
func AddressesOf(endpoints []Endpoint) []string {
	var addresses []string
	for _, endpoint := range endpoints {
		addresses = append(addresses, endpoint.Address)
	}
	return addresses
}

// ListenersOn returns the IP addresses that are listened on at a port, sorted.
func (v *View) ListenersOn(port int) []string {
	var ips []string
	for address := range v.Listeners {
		if ip, p, _ := net.SplitHostPort(address); p == strconv.Itoa(port) {
			ips = append(ips, ip)
		}
	}
	slices.Sort(ips)
	return ips
}
