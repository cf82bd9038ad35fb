// Package loopback hands out ports and addresses that no other stack on the machine uses.
package loopback

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"strconv"
	"sync"
)

// Ports come from below the kernel's ephemeral range, so that no outgoing connection takes one
// while its server is stopped.
const firstPort, portCount = 20000, 12000

// A claim is a listener on an address that nothing else uses. It lasts as long as this process.
var claims struct {
	sync.Mutex
	held []net.Listener
}

func claim(address string) bool {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return false
	}
	claims.Lock()
	defer claims.Unlock()
	claims.held = append(claims.held, listener)
	return true
}

// Port reserves a free port of 127.0.0.1. It panics if there is none.
func Port() int {
	for _, offset := range rand.Perm(portCount) {
		port := firstPort + offset
		if !claim(fmt.Sprintf("127.255.0.1:%d", port)) {
			continue
		}
		if listener, err := net.Listen("tcp", Address(port)); err == nil {
			listener.Close()
			return port
		}
	}
	panic("no free port on loopback")
}

// Address returns the host:port of a port on 127.0.0.1.
func Address(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

var block struct {
	sync.Mutex
	last netip.Addr
}

// IP returns a new address from a 127.x.0.0/16 that this process has to itself. It panics if there is none.
func IP() string {
	block.Lock()
	defer block.Unlock()
	if !block.last.IsValid() {
		block.last = claimBlock()
	}
	block.last = block.last.Next()
	return block.last.String()
}

func claimBlock() netip.Addr {
	for _, offset := range rand.Perm(250) {
		first := netip.AddrFrom4([4]byte{127, byte(offset + 1), 0, 1})
		if claim(netip.AddrPortFrom(first, firstPort-1).String()) {
			return first
		}
	}
	panic("no free block in 127.0.0.0/8")
}

// Splice copies between two connections until either ends, and closes both.
func Splice(a, b net.Conn) {
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // The peer sees a failure as a closed connection.
		to.Close()
	}
	go pipe(a, b)
	pipe(b, a)
}

// Relay joins each connection to a new one from dial, until the listener is closed.
func Relay(listener net.Listener, dial func() (net.Conn, error)) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		if server, err := dial(); err == nil {
			go Splice(client, server)
		} else {
			client.Close() // That is how the client learns of the failure.
		}
	}
}
