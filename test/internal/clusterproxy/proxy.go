// Package clusterproxy stands in for cluster DNS and kube-proxy, as an HTTP proxy that reaches
// Services and nothing else. As in a cluster, an open connection stays with the pod that it reached.
package clusterproxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// Proxy is a running cluster proxy.
type Proxy struct {
	// Address is the proxy's host:port.
	Address string
	// Client reaches what a pod's client does, from within this process: Services, and loopback.
	Client *http.Client

	ctx      context.Context
	kube     kubernetes.Interface
	services corelisters.ServiceLister
	pods     corelisters.PodLister
	forward  *httputil.ReverseProxy
	exposed  sync.Map // A Service's UID to the host:port of its handler.
	stops    sync.Map // A Service's host to what stops its handler.
	cut      sync.Map // The URLs that are unreachable.
	refused  sync.Map // A refusal to its status.
}

// Start serves until ctx ends.
func Start(ctx context.Context, client kubernetes.Interface) (*Proxy, error) {
	factory := informers.NewSharedInformerFactory(client, 0)
	p := &Proxy{
		ctx:      ctx,
		kube:     client,
		services: factory.Core().V1().Services().Lister(),
		pods:     factory.Core().V1().Pods().Lister(),
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())

	transport := &http.Transport{
		DialContext:         p.dial,
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true,
	}
	direct := transport.Clone()
	direct.DialContext = p.dialAsPod
	p.Client = &http.Client{Transport: direct}
	p.forward = &httputil.ReverseProxy{
		Rewrite:      func(*httputil.ProxyRequest) {},
		Transport:    transport,
		ErrorLog:     log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { refuse(w, err) },
	}
	var err error
	p.Address, err = serve(ctx, p, nil)
	return p, err
}

// Cut makes the proxy drop the connection of each request for a plain HTTP URL, until restore is called.
func (p *Proxy) Cut(url string) (restore func()) {
	p.cut.Store(url, true)
	return func() { p.cut.Delete(url) }
}

type refusal struct{ url, subject string }

// Refuse makes the proxy answer with a status to one subject's events for a plain HTTP URL, until restore is called.
func (p *Proxy) Refuse(url, subject string, status int) (restore func()) {
	p.refused.Store(refusal{url, subject}, status)
	return func() { p.refused.Delete(refusal{url, subject}) }
}

// Forward passes each connection to a loopback address on to a Service's host:port, as a cluster IP does.
func (p *Proxy) Forward(address, service string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(p.ctx, func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func() {
				defer client.Close() // That is how the client learns of a failure.
				if server, err := p.dial(p.ctx, "tcp", service); err == nil {
					loopback.Splice(client, server)
				}
			}()
		}
	}()
	return nil
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _, cut := p.cut.Load(r.URL.String()); cut {
		panic(http.ErrAbortHandler)
	}
	if status, ok := p.refused.Load(refusal{r.URL.String(), r.Header.Get("Ce-Subject")}); ok {
		w.WriteHeader(status.(int))
		return
	}
	if r.Method == http.MethodConnect {
		p.tunnel(w, r)
		return
	}
	p.forward.ServeHTTP(w, r)
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := p.dial(r.Context(), "tcp", r.Host)
	if err != nil {
		refuse(w, err)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		refuse(w, err)
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		loopback.Splice(client, server)
	}
}

// Reach fails unless a Service's host:port takes a connection.
func (p *Proxy) Reach(ctx context.Context, service string) error {
	conn, err := p.dial(ctx, "tcp", service)
	if err != nil {
		return err
	}
	return conn.Close()
}

func (p *Proxy) dial(ctx context.Context, network, address string) (net.Conn, error) {
	target, err := p.resolve(address)
	if err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, target)
}

// dialAsPod passes the proxy by for loopback, as Go's clients do with HTTP_PROXY.
func (p *Proxy) dialAsPod(ctx context.Context, network, address string) (net.Conn, error) {
	if loopback.Has(address) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return p.dial(ctx, network, address)
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if errors.Is(err, errOutsideCluster) {
		status = http.StatusForbidden
	}
	http.Error(w, "cluster proxy: "+err.Error(), status)
}
