package clusterproxy

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// Expose creates a Service whose port 80 is served by handler, and returns its URL.
func (p *Proxy) Expose(ctx context.Context, namespace, name string, handler http.Handler) (string, error) {
	host := clusterHost(namespace, name)
	return "http://" + host, p.expose(ctx, namespace, name, 80, handler, nil)
}

// ExposeTLS is like Expose, with HTTPS on port 443 and a certificate from ca.
func (p *Proxy) ExposeTLS(ctx context.Context, namespace, name string, handler http.Handler, ca *certs.CA) (string, error) {
	host := clusterHost(namespace, name)
	config := &tls.Config{Certificates: []tls.Certificate{ca.Issue(host).TLS()}}
	return "https://" + host, p.expose(ctx, namespace, name, 443, handler, config)
}

func clusterHost(namespace, name string) string { return name + "." + namespace + ".svc.cluster.local" }

func (p *Proxy) expose(ctx context.Context, namespace, name string, port int32, handler http.Handler, config *tls.Config) error {
	// A Service that is made again gets a new handler, and open connections must not keep the old one alive.
	life, stop := context.WithCancel(p.ctx)
	if stopOld, again := p.stops.Swap(clusterHost(namespace, name), stop); again {
		stopOld.(context.CancelFunc)()
	}
	address, err := serve(life, handler, config)
	if err != nil {
		return err
	}
	service, err := p.kube.CoreV1().Services(namespace).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: port}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	p.exposed.Store(service.UID, address)
	return poll.Until(ctx, func() error {
		_, err := p.resolve(fmt.Sprintf("%s:%d", clusterHost(namespace, name), port))
		return err
	})
}

// serve serves handler on a free loopback port until ctx ends.
func serve(ctx context.Context, handler http.Handler, config *tls.Config) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It fails only once closed.
	context.AfterFunc(ctx, func() { server.Close() })
	return listener.Addr().String(), nil
}
