// Package proxyless makes real calls through the mesh. It has gRPC servers that register in Consul, and a
// gRPC client that learns of them from istiod alone.
package proxyless

import (
	"context"
	"net"
	"strconv"

	"github.com/hashicorp/consul/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	testpb "google.golang.org/grpc/interop/grpc_testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// Port is that of every Server. Each has a loopback address of its own.
const Port = 7001

// Server is an instance of a service. It answers each call with its ID.
type Server struct {
	ID, Service, Address string

	grpc   *grpc.Server
	health *health.Server
}

// Serve starts a healthy server, which runs until Stop.
func Serve(service, id string) (*Server, error) {
	s := &Server{ID: id, Service: service, Address: loopback.IP(), grpc: grpc.NewServer(), health: health.NewServer()}
	listener, err := net.Listen("tcp", s.Endpoint())
	if err != nil {
		return nil, err
	}
	healthpb.RegisterHealthServer(s.grpc, s.health)
	testpb.RegisterTestServiceServer(s.grpc, calls.Responder{ID: id})
	go func() { _ = s.grpc.Serve(listener) }() // It fails only once stopped.
	return s, nil
}

// Endpoint returns the server's address:port.
func (s *Server) Endpoint() string { return net.JoinHostPort(s.Address, strconv.Itoa(Port)) }

// Stop closes the server's connections at once, and so fails any call that is still under way.
func (s *Server) Stop() { s.grpc.Stop() }

// FailCheck makes Consul's check fail. The server still answers calls, and a Caller checks no health
// itself, so only the bridge can steer calls away.
func (s *Server) FailCheck() { s.health.Shutdown() }

// PassCheck undoes FailCheck.
func (s *Server) PassCheck() { s.health.Resume() }

// Register registers the server with an agent, which then checks it every second by gRPC's health protocol.
// It sends only the basic fields, as older agents refuse the newer ones that the client would add.
func (s *Server) Register(ctx context.Context, agent *consul.Agent) error {
	type check struct{ GRPC, Interval string }
	registration := struct {
		ID, Name, Address string
		Port              int
		Meta              map[string]string
		Check             check
	}{s.ID, s.Service, s.Address, Port, map[string]string{"protocol": "grpc"}, check{s.Endpoint(), "1s"}}
	_, err := agent.Client.Raw().Write("/v1/agent/service/register", registration, nil, new(api.WriteOptions).WithContext(ctx))
	return err
}

// Deregister undoes Register. The server keeps running.
func (s *Server) Deregister(ctx context.Context, agent *consul.Agent) error {
	return agent.Client.Agent().ServiceDeregisterOpts(s.ID, new(api.QueryOptions).WithContext(ctx))
}
