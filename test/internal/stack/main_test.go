package stack_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// platform has no product in it: these tests are about the stack itself.
var platform *stack.Stack

func TestMain(m *testing.M) {
	if os.Getenv("LISTEN_HOST") != "" {
		fmt.Println(serveAsPod())
		return
	}
	flag.Parse()
	if testing.Short() {
		fmt.Println("These test the rig itself: make test-all runs them")
		return
	}
	var err error
	if platform, err = stack.Start(context.Background(), stack.Options{StandIn: true}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer platform.Stop()
	self, _ := os.Executable()
	platform.Pods.AddImage("self", pods.Image{Path: self})
	m.Run()
}

// serveAsPod makes the test binary a container that shows what it was given.
func serveAsPod() error {
	http.HandleFunc("/ready", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/env/{name}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, os.Getenv(r.PathValue("name"))) })
	http.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		content, _ := os.ReadFile(os.Args[1])
		_, _ = w.Write(content)
	})
	return http.ListenAndServe(net.JoinHostPort(os.Getenv("LISTEN_HOST"), "8080"), nil)
}

// begin gives a test a deadline, and a namespace with a Broker.
func begin(t *testing.T) (context.Context, string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	namespace := strings.ToLower(t.Name())
	must(t, platform.ApplyBroker(ctx, namespace))
	return ctx, namespace
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// viaProxy is a client as a pod would have it.
func viaProxy() *http.Client {
	proxy := &url.URL{Scheme: "http", Host: platform.Proxy.Address}
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}}
}

func waitBody(ctx context.Context, t *testing.T, client *http.Client, url, want string) {
	t.Helper()
	must(t, poll.Until(ctx, func() error {
		response, err := client.Get(url)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if got, _ := io.ReadAll(response.Body); !strings.Contains(string(got), want) {
			return fmt.Errorf("%s gave %q, want %q", url, got, want)
		}
		return nil
	}))
}
