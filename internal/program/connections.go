package program

import (
	"container/list"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strconv"
	"sync"

	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

// maxConnections bounds the memory that one port's clients can take.
const maxConnections = 512

var shedMetric = telemetry.NewCounter("connections.shed", "Connections that were closed because the port had reached its connection limit.", "port")

// connections keeps a server within a limit by closing old connections. Refusing new ones instead would let
// slow clients lock the Broker and the probes out.
type connections struct {
	limit int
	// onShed is told of each one that is closed.
	onShed func()

	mu sync.Mutex
	// waiting are idle, or have yet to send their headers. Both lists have the longest in that state first.
	waiting, active list.List
	places          map[net.Conn]*list.Element
}

func newConnections(ctx context.Context, port int) *connections {
	label := strconv.Itoa(port)
	shedMetric.Add(ctx, 0, label)
	var shedding logonce.Recurring[int]
	return &connections{limit: maxConnections, places: map[net.Conn]*list.Element{}, onShed: func() {
		shedMetric.Add(ctx, 1, label)
		if shedding.Begin(port) {
			logging.FromContext(ctx).Warnw("Too many connections, so the oldest are closed", "port", port, "limit", maxConnections)
		}
	}}
}

// track is a server's ConnState.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if wasOpen := c.forget(conn); !wasOpen && state != http.StateNew {
		return
	}
	if len(c.places) >= c.limit {
		c.shed()
	}
	switch state {
	case http.StateNew, http.StateIdle:
		c.places[conn] = c.waiting.PushBack(conn)
	case http.StateActive:
		c.places[conn] = c.active.PushBack(conn)
	}
}

func (c *connections) forget(conn net.Conn) bool {
	place, isOpen := c.places[conn]
	if isOpen {
		c.waiting.Remove(place) // A list ignores another's element.
		c.active.Remove(place)
		delete(c.places, conn)
	}
	return isOpen
}

// shed takes from the longer list, so that neither slow headers nor slow bodies crowd out the other kind.
func (c *connections) shed() {
	from := &c.waiting
	if c.active.Len() > from.Len() {
		from = &c.active
	}
	oldest := from.Front().Value.(net.Conn)
	c.forget(oldest)
	if secured, ok := oldest.(*tls.Conn); ok {
		oldest = secured.NetConn() // TLS would first write to the client, and wait for one that doesn't read.
	}
	if oldest.Close() == nil { // It fails where the server has just closed it.
		c.onShed()
	}
}
