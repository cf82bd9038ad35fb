package xds

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	clusterv3 "github.com/envoyproxy/go-control-plane/envoy/config/cluster/v3"
	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	endpointv3 "github.com/envoyproxy/go-control-plane/envoy/config/endpoint/v3"
	listenerv3 "github.com/envoyproxy/go-control-plane/envoy/config/listener/v3"
	routev3 "github.com/envoyproxy/go-control-plane/envoy/config/route/v3"
	hcmv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/network/http_connection_manager/v3"
	"google.golang.org/protobuf/types/known/anypb"
)

// setClusters replaces all clusters, and returns the names of those that take EDS.
func (v *View) setClusters(resources []*anypb.Any) (edsNames []string, err error) {
	v.Pushes.CDS++
	hosts, endpoints := map[string][]Cluster{}, map[string][]Endpoint{}
	for _, resource := range resources {
		config := &clusterv3.Cluster{}
		if err := resource.UnmarshalTo(config); err != nil {
			return nil, err
		}
		name := config.GetName()
		parts := strings.Split(name, "|") // direction|port|subset|host
		if len(parts) != 4 || parts[0] != "outbound" && parts[0] != "inbound-vip" {
			continue
		}
		port, err := strconv.Atoi(parts[1])
		if err != nil {
			return nil, err
		}
		hosts[parts[3]] = append(hosts[parts[3]], Cluster{Port: port, Subset: parts[2], Config: config})
		if config.GetType() == clusterv3.Cluster_EDS {
			edsNames, endpoints[name] = append(edsNames, name), v.endpoints[name]
		} else {
			endpoints[name] = endpointsOf(config.GetLoadAssignment())
		}
	}
	v.hosts, v.endpoints = hosts, endpoints
	return edsNames, nil
}

// mergeEndpoints takes a partial reply, which names only the clusters that changed.
func (v *View) mergeEndpoints(resources []*anypb.Any) error {
	v.Pushes.EDS++
	for _, resource := range resources {
		assignment := &endpointv3.ClusterLoadAssignment{}
		if err := resource.UnmarshalTo(assignment); err != nil {
			return err
		}
		if name := assignment.GetClusterName(); v.takesEDS(name) {
			v.endpoints[name] = endpointsOf(assignment)
		}
	}
	return nil
}

// takesEDS is false for a cluster that has just gone or turned to DNS, whose last reply may still come.
func (v *View) takesEDS(name string) bool {
	host := name[strings.LastIndex(name, "|")+1:]
	return slices.ContainsFunc(v.hosts[host], func(c Cluster) bool {
		return c.Config.GetName() == name && c.Config.GetType() == clusterv3.Cluster_EDS
	})
}

func endpointsOf(assignment *endpointv3.ClusterLoadAssignment) []Endpoint {
	var endpoints []Endpoint
	for _, group := range assignment.GetEndpoints() {
		l := group.GetLocality()
		locality := strings.TrimRight(l.GetRegion()+"/"+l.GetZone()+"/"+l.GetSubZone(), "/")
		for _, endpoint := range group.GetLbEndpoints() {
			endpoints = append(endpoints, Endpoint{
				Address:   hostPort(endpoint.GetEndpoint().GetAddress()),
				Weight:    endpoint.GetLoadBalancingWeight().GetValue(),
				Priority:  group.GetPriority(),
				Locality:  locality,
				Telemetry: endpoint.GetMetadata().GetFilterMetadata()["istio"].GetFields()["workload"].GetStringValue(),
			})
		}
	}
	slices.SortFunc(endpoints, func(a, b Endpoint) int { return cmp.Compare(a.Address, b.Address) })
	return endpoints
}

// setListeners replaces all listeners, and returns the names of the routes that they use.
func (v *View) setListeners(resources []*anypb.Any) (routeNames []string, err error) {
	v.Pushes.LDS++
	v.Listeners = map[string]*listenerv3.Listener{}
	for _, resource := range resources {
		listener := &listenerv3.Listener{}
		if err := resource.UnmarshalTo(listener); err != nil {
			return nil, err
		}
		v.Listeners[hostPort(listener.GetAddress())] = listener
		for _, more := range listener.GetAdditionalAddresses() {
			v.Listeners[hostPort(more.GetAddress())] = listener
		}
		routeNames = append(routeNames, routesOf(listener)...)
	}
	maps.DeleteFunc(v.Routes, func(name string, _ *routev3.RouteConfiguration) bool { return !slices.Contains(routeNames, name) })
	return routeNames, nil
}

func routesOf(listener *listenerv3.Listener) []string {
	var names []string
	for _, chain := range append(listener.GetFilterChains(), listener.GetDefaultFilterChain()) {
		for _, filter := range chain.GetFilters() {
			manager := &hcmv3.HttpConnectionManager{}
			if filter.GetTypedConfig().UnmarshalTo(manager) == nil && manager.GetRds() != nil {
				names = append(names, manager.GetRds().GetRouteConfigName())
			}
		}
	}
	return names
}

func (v *View) mergeRoutes(resources []*anypb.Any) error {
	v.Pushes.RDS++
	for _, resource := range resources {
		routes := &routev3.RouteConfiguration{}
		if err := resource.UnmarshalTo(routes); err != nil {
			return err
		}
		v.Routes[routes.GetName()] = routes
	}
	return nil
}

func hostPort(address *corev3.Address) string {
	socket := address.GetSocketAddress()
	return net.JoinHostPort(socket.GetAddress(), strconv.Itoa(int(socket.GetPortValue())))
}
