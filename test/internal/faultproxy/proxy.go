// Package faultproxy is a proxy before Consul that records requests and injects faults.
package faultproxy

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// Options configure a proxy. The zero value serves plain HTTP.
type Options struct {
	// CA makes the proxy serve HTTPS, and so HTTP/2. It always speaks HTTP/1.1 to Consul, as a load balancer may.
	CA *certs.CA
	// VerifyClients asks for a certificate from the CA.
	VerifyClients bool
}

// Proxy is a running proxy. It answers 502 where Consul refuses or drops a connection.
type Proxy struct {
	// URL is the address for a source.
	URL string

	forward http.Handler

	mu          sync.Mutex
	faults      []*Fault
	requests    []*Request
	connections map[net.Conn]struct{}
	down        bool
}

// Start serves until the test ends. The target is the host:port of Consul's plain HTTP.
func Start(t *testing.T, target string, options Options) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// Consul limits connections by client address, so each proxy has its own.
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(loopback.IP())}}
	transport := &http.Transport{DialContext: dialer.DialContext, MaxIdleConnsPerHost: 32, DisableCompression: true}
	// Cut connections are the point here, and the record of requests shows them.
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{URL: "http://" + listener.Addr().String(), connections: map[net.Conn]struct{}{}}
	p.forward = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: target})
			r.Out.Header.Del("Accept-Encoding") // Some faults read the reply.
		},
		Transport: transport,
		ErrorLog:  quiet,
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, _ error) {
			if r.Context().Err() == nil {
				http.Error(w, "Bad Gateway", http.StatusBadGateway)
			}
		},
	}
	server := &http.Server{Handler: p, ErrorLog: quiet, ConnState: p.track, ReadHeaderTimeout: time.Minute}
	if options.CA != nil {
		p.URL = "https://" + listener.Addr().String()
		listener = tls.NewListener(listener, options.tlsConfig())
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
		serving.Wait()
		transport.CloseIdleConnections()
	})
	return p
}

func (o Options) tlsConfig() *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{o.CA.Issue("127.0.0.1").TLS()}, NextProtos: []string{"h2", "http/1.1"}}
	if o.VerifyClients {
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		config.ClientCAs.AddCert(o.CA.TLS().Leaf)
	}
	return config
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	recorded, done := p.record(w, r)
	defer done()
	p.mu.Lock()
	handler := p.forward
	for _, fault := range p.faults {
		next := handler
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*fault)(w, r, next) })
	}
	p.mu.Unlock()
	handler.ServeHTTP(recorded, r)
}

// Inject applies a fault to the requests that begin from now on, until remove is called. The latest fault
// gets a request first.
func (p *Proxy) Inject(fault Fault) (remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, &fault)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.faults = slices.DeleteFunc(p.faults, func(f *Fault) bool { return f == &fault })
	}
}
