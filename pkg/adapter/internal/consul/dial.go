package consul

import (
	"context"
	"net"
	"time"
)

// dialWithin dials connections that close when life ends. CloseIdleConnections would miss an HTTP/2
// connection whose cancelled queries are still winding down, and each would count against Consul's limit.
func dialWithin(life context.Context) func(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: 5 * time.Second}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return mortalConn{conn, context.AfterFunc(life, func() { _ = conn.Close() })}, nil
	}
}

type mortalConn struct {
	net.Conn
	forget func() bool
}

func (c mortalConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
