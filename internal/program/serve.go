package program

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

// The ports of a pod.
const (
	EventsPort    = 8080
	EventsTLSPort = 8443
	ProbesPort    = 8081
	MetricsPort   = 9090
)

// The paths of the probes.
const (
	LivePath  = "/healthz"
	ReadyPath = "/readyz"
)

// Serve serves HTTP until the context ends, and then lets open requests finish.
// It listens on every address, unless LISTEN_HOST names one.
func Serve(ctx context.Context, port int, handler http.Handler) error {
	return listenAndServe(ctx, port, handler, func(plain net.Listener) net.Listener { return plain })
}

func listenAndServe(ctx context.Context, port int, handler http.Handler, wrap func(net.Listener) net.Listener) error {
	return Listen(port, func(listener net.Listener) error { return serve(ctx, wrap(listener), handler) })
}

// Listen opens one of the pod's ports for a server, which closes it.
func Listen(port int, server func(net.Listener) error) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(os.Getenv("LISTEN_HOST"), strconv.Itoa(port)))
	if err == nil {
		err = server(listener)
	}
	if err != nil {
		return fmt.Errorf("serving port %d: %w", port, err)
	}
	return nil
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnState:         newConnections(ctx, listener.Addr().(*net.TCPAddr).Port).track,
		BaseContext:       func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ErrorLog:          newServerLog(ctx),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// ServeProbes serves the liveness and readiness probes until the context ends.
func ServeProbes(ctx context.Context, live, ready func() error) error {
	mux := http.NewServeMux()
	for path, check := range map[string]func() error{LivePath: live, ReadyPath: ready} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			if err := check(); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
			}
		})
	}
	return Serve(ctx, ProbesPort, mux)
}
