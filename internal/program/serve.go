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
	EventsPort  = 8080
	ProbesPort  = 8081
	MetricsPort = 9090
)

// The paths of the probes.
const (
	LivePath  = "/healthz"
	ReadyPath = "/readyz"
)

// Serve serves HTTP until the context ends, and then lets open requests finish.
// It listens on every address, unless LISTEN_HOST names one.
func Serve(ctx context.Context, port int, handler http.Handler) error {
	server := &http.Server{
		Addr:           net.JoinHostPort(os.Getenv("LISTEN_HOST"), strconv.Itoa(port)),
		Handler:        handler,
		ReadTimeout:    10 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return fmt.Errorf("serving port %d: %w", port, err)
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
