package catalog

import (
	"net"
	"sync"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// relay passes connections on to Consul, and counts them.
type relay struct {
	address string

	mu         sync.Mutex
	open, peak int
}

func startRelay(t *testing.T, target string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	r := &relay{address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(near, target)
		}
	}()
	return r
}

func (r *relay) pass(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		near.Close()
		return
	}
	r.count(1)
	defer r.count(-1)
	loopback.Splice(near, far)
}

func (r *relay) count(change int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open += change
	r.peak = max(r.peak, r.open)
}

func (r *relay) connections() (open, peak int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.open, r.peak
}
