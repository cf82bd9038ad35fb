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

// hangUp closes them all, and counts them.
func (c *connections) hangUp() int {
	c.mu.Lock()
	open := c.open.UnsortedList()
	c.mu.Unlock()
	for _, conn := range open {
		conn.Close()
	}
	return len(open)
}

type trackingListener struct {
	net.Listener
	all *connections
}

func (l trackingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	tracked := &trackedConn{conn, l.all}
	l.all.mu.Lock()
	defer l.all.mu.Unlock()
	l.all.open = l.all.open.Clone().Insert(tracked)
	return tracked, nil
}

type trackedConn struct {
	net.Conn
	all *connections
}

func (c *trackedConn) Close() error {
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	c.all.open.Delete(c)
	return c.Conn.Close()
}
