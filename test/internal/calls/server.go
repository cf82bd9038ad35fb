package calls

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	testpb "google.golang.org/grpc/interop/grpc_testing"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

var serverCA = sync.OnceValue(certs.NewCA)

// Server answers one protocol on one port of a machine.
type Server struct {
	// ID is its answer, such as vm-7.example:8080.
	ID      string
	Machine *lan.Machine
	Port    int
	// Stop closes the port and its connections at once.
	Stop func() error
}

// Serve starts a server in this process.
func Serve(on *lan.Machine, protocol Protocol, port int) (*Server, error) {
	s := &Server{ID: fmt.Sprint(on.Name, ":", port), Machine: on, Port: port}
	if protocol == UDP {
		conn, err := on.ListenPacket(port)
		if err != nil {
			return nil, err
		}
		s.start(func() error { return s.answerDatagrams(conn) }, conn.Close)
		return s, nil
	}
	listener, err := on.Listen(port)
	if err != nil {
		return nil, err
	}
	secure := &tls.Config{Certificates: []tls.Certificate{serverCA().Issue(on.Name).TLS()}}
	switch protocol {
	case HTTP:
		s.serveHTTP(listener)
	case HTTPS:
		s.serveHTTP(tls.NewListener(listener, secure))
	case GRPC:
		s.serveGRPC(listener)
	case GRPCS:
		s.serveGRPC(listener, grpc.Creds(credentials.NewTLS(secure)))
	case ServerFirst:
		s.start(func() error { return s.greet(listener) }, listener.Close)
	default:
		return nil, errors.Join(fmt.Errorf("there is no protocol %q", protocol), listener.Close())
	}
	return s, nil
}

// start has Stop tell if the server had ended for any other cause.
func (s *Server) start(serve, end func() error) {
	ended := make(chan error, 1)
	go func() { ended <- serve() }()
	s.Stop = sync.OnceValue(func() error {
		select {
		case err := <-ended:
			return fmt.Errorf("the server %s had ended: %w", s.ID, err)
		default:
			return end()
		}
	})
}

func (s *Server) serveHTTP(listener net.Listener) {
	server := &http.Server{
		Handler:  http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.ID) }),
		ErrorLog: log.New(io.Discard, "", 0), // The caller reports a handshake that fails.
	}
	s.start(func() error { return server.Serve(listener) }, server.Close)
}

func (s *Server) serveGRPC(listener net.Listener, options ...grpc.ServerOption) {
	server := grpc.NewServer(options...)
	testpb.RegisterTestServiceServer(server, Responder{ID: s.ID})
	s.start(func() error { return server.Serve(listener) }, func() error {
		server.Stop()
		return nil
	})
}

func (s *Server) greet(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		fmt.Fprintln(conn, s.ID) // The caller reports a greeting that is lost.
		conn.Close()
	}
}

func (s *Server) answerDatagrams(conn net.PacketConn) error {
	question := make([]byte, 512)
	for {
		_, from, err := conn.ReadFrom(question)
		if err != nil {
			return err
		}
		if _, err := conn.WriteTo([]byte(s.ID+"\n"), from); err != nil {
			return err
		}
	}
}

// Responder is a gRPC service that answers with an ID.
type Responder struct {
	testpb.UnimplementedTestServiceServer
	ID string
}

// UnaryCall answers any request.
func (r Responder) UnaryCall(context.Context, *testpb.SimpleRequest) (*testpb.SimpleResponse, error) {
	return &testpb.SimpleResponse{ServerId: r.ID}, nil
}
