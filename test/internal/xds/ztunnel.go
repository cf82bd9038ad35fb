package xds

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	discoveryv3 "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
)

const addressType = "type.googleapis.com/istio.workload.Address"

// Ztunnel is one delta ADS stream of all services and workloads, which is what a node's ztunnel subscribes to.
type Ztunnel struct {
	stream discoveryv3.AggregatedDiscoveryService_DeltaAggregatedResourcesClient
	close  func()

	mu   sync.Mutex
	mesh Mesh
	// history has the mesh after each response.
	history []Mesh
	err     error
}

// Mesh is what ztunnel knows at one moment, by resource name.
type Mesh struct {
	services  map[string]Service
	workloads map[string]Workload
}

// DialZtunnel connects, and returns once the first response is in. The client lasts until Close.
func DialZtunnel(ctx context.Context, address string) (*Ztunnel, error) {
	conn, err := connect(address)
	if err != nil {
		return nil, err
	}
	z := &Ztunnel{close: func() { conn.Close() }, mesh: Mesh{map[string]Service{}, map[string]Workload{}}}
	defer context.AfterFunc(ctx, z.close)()
	if z.stream, err = discoveryv3.NewAggregatedDiscoveryServiceClient(conn).DeltaAggregatedResources(context.WithoutCancel(ctx)); err == nil {
		err = z.subscribe()
	}
	if err != nil {
		z.Close()
		return nil, err
	}
	go z.run()
	return z, nil
}

// Close ends the stream.
func (z *Ztunnel) Close() { z.close() }

// History gives the mesh after each response so far, the latest last. It fails once the stream has.
func (z *Ztunnel) History() ([]Mesh, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	return slices.Clone(z.history), z.err
}

func (z *Ztunnel) subscribe() error {
	self := node(Options{Namespace: "istio-system"})
	self.Id = "ztunnel~192.0.2.251~ztunnel.istio-system~istio-system.svc.cluster.local"
	if err := z.stream.Send(&discoveryv3.DeltaDiscoveryRequest{Node: self, TypeUrl: addressType}); err != nil {
		return err
	}
	return z.receive()
}

func (z *Ztunnel) run() {
	var err error
	for err == nil {
		err = z.receive()
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	z.err = fmt.Errorf("the ADS stream ended: %w", err)
}

func (z *Ztunnel) receive() error {
	response, err := z.stream.Recv()
	if err != nil {
		return err
	}
	next := Mesh{maps.Clone(z.mesh.services), maps.Clone(z.mesh.workloads)}
	for _, name := range response.GetRemovedResources() {
		delete(next.services, name)
		delete(next.workloads, name)
	}
	for _, resource := range response.GetResources() {
		if err := next.add(resource.GetName(), resource.GetResource().GetValue()); err != nil {
			return fmt.Errorf("%s: %w", resource.GetName(), err)
		}
	}
	z.mu.Lock()
	z.mesh, z.history = next, append(z.history, next)
	z.mu.Unlock()
	return z.stream.Send(&discoveryv3.DeltaDiscoveryRequest{TypeUrl: addressType, ResponseNonce: response.GetNonce()})
}

// Service finds the service of a host.
func (m Mesh) Service(host string) (Service, bool) {
	for _, service := range m.services {
		if service.Host == host {
			return service, true
		}
	}
	return Service{}, false
}

// Workloads returns those behind a host, in no order.
func (m Mesh) Workloads(host string) []Workload {
	return slices.DeleteFunc(slices.Collect(maps.Values(m.workloads)), func(w Workload) bool { return w.Endpoints[host] == nil })
}

// Addresses returns the address:port of a host's endpoints on all of its ports, sorted.
func (m Mesh) Addresses(host string) (addresses []string) {
	for _, workload := range m.workloads {
		addresses = append(addresses, workload.Endpoints[host]...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
