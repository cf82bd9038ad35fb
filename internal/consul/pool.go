package consul

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"
)

// streamsPerConnection stays under the 250 that Consul allows on HTTP/2.
const streamsPerConnection = 200

// pool is the connections to one address, under one set of certificates.
type pool struct {
	address *url.URL
	// multiplexed means HTTP/2, on which many queries share a connection.
	multiplexed bool
	transport   http.RoundTripper
	// life ends when the pool is closed, and takes its requests and connections with it.
	life  context.Context
	close context.CancelFunc
	// requests counts those that are under way. The link's lock guards it.
	requests int
}

func newPool(config Config, address *url.URL, certs certificates, multiplexed bool) (*pool, error) {
	tlsConfig, err := config.tlsConfig(certs)
	if err != nil {
		return nil, err
	}
	p := &pool{address: address, multiplexed: multiplexed}
	p.life, p.close = context.WithCancel(context.Background())
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         p.dial,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 5 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
		MaxConnsPerHost:     config.MaxConnections,
		MaxIdleConnsPerHost: config.MaxConnections,
		IdleConnTimeout:     time.Minute,
	}
	if multiplexed {
		// On HTTP/2 this limit only makes dials wait their turn. Without it each waiting request dials,
		// and a thousand watches use up Consul's connections.
		transport.MaxConnsPerHost = 1
	}
	p.transport = transport
	if config.Transport != nil {
		p.transport = config.Transport
	}
	return p, nil
}

// closeIdle closes each connection as soon as no request is left on it.
func (p *pool) closeIdle() { (&http.Client{Transport: p.transport}).CloseIdleConnections() }

// dial makes connections that close with the pool. CloseIdleConnections would miss an HTTP/2
// connection whose cancelled queries are still winding down, and each would count against Consul's limit.
func (p *pool) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return pooledConn{conn, context.AfterFunc(p.life, func() { _ = conn.Close() })}, nil // It may be closed already.
}

type pooledConn struct {
	net.Conn
	forget func() bool
}

func (c pooledConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
