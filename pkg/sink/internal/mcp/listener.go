package mcp

import (
	"net"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// connections are those of istiods. To end only a stream would bring istiod back to this pod, over the same connection.
type connections struct {
	mu   sync.Mutex
	open sets.Set[*trackedConn]
}

func (c *connections) add(conn *trackedConn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		c.open = sets.New[*trackedConn]()
	}
	c.open.Insert(conn)
}

func (c *connections) remove(conn *trackedConn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open.Delete(conn)
}

// hangUp closes them all, and counts those that were still open.
func (c *connections) hangUp() (closed int) {
	c.mu.Lock()
	open := c.open.UnsortedList()
	c.mu.Unlock()
	for _, conn := range open {
		if err := conn.Close(); err == nil {
			closed++
		}
	}
	return closed
}

// trackingListener adds each connection that it accepts to all.
type trackingListener struct {
	net.Listener
	all *connections
}

func (l trackingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	tracked := &trackedConn{Conn: conn, all: l.all}
	l.all.add(tracked)
	return tracked, nil
}

type trackedConn struct {
	net.Conn
	all *connections
}

func (c *trackedConn) Close() error {
	c.all.remove(c)
	return c.Conn.Close()
}
