package faultproxy

import (
	"crypto/tls"
	"net"
	"net/http"
)

// CutConnections closes every client's connection, with whatever requests are open on it.
func (p *Proxy) CutConnections() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.connections {
		cut(conn)
	}
}

// Down cuts every connection, and each new one, until up is called.
func (p *Proxy) Down() (up func()) {
	p.setDown(true)
	p.CutConnections()
	return func() { p.setDown(false) }
}

func (p *Proxy) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}

func (p *Proxy) track(conn net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case state == http.StateNew && p.down:
		cut(conn)
	case state == http.StateNew:
		p.connections[conn] = struct{}{}
	case state == http.StateClosed:
		delete(p.connections, conn)
	}
}

// cut closes a connection with no goodbye from TLS.
func cut(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	conn.Close()
}
