package process

import (
	"fmt"
	"net"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// Network is a network namespace that has only loopback, for a program that binds fixed ports on
// every address. Creating one takes CAP_SYS_ADMIN, which `unshare -rn` gives.
type Network struct {
	calls  chan func()
	closed chan struct{}

	mu        sync.Mutex
	listeners []net.Listener
}

// NewNetwork creates a namespace.
func NewNetwork() (*Network, error) {
	n := &Network{calls: make(chan func()), closed: make(chan struct{})}
	go func() {
		// A namespace belongs to a thread. This one is never unlocked, so it ends with the goroutine.
		runtime.LockOSThread()
		for {
			select {
			case call := <-n.calls:
				call()
			case <-n.closed:
				return
			}
		}
	}()
	if err := n.within(enterNewNamespace); err != nil {
		n.Close()
		return nil, fmt.Errorf("creating a network namespace: %w", err)
	}
	return n, nil
}

// Publish forwards connections to an address outside to the same port inside.
func (n *Network) Publish(ip, port string) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, port))
	if err != nil {
		return err
	}
	n.forward(listener, func() (conn net.Conn, err error) {
		err = n.within(func() (err error) {
			conn, err = net.Dial("tcp", net.JoinHostPort("127.0.0.1", port))
			return err
		})
		return conn, err
	})
	return nil
}

// Admit makes a loopback address outside reachable from inside.
func (n *Network) Admit(address string) error {
	var listener net.Listener
	err := n.within(func() (err error) {
		listener, err = net.Listen("tcp", address)
		return err
	})
	if err != nil {
		return err
	}
	n.forward(listener, func() (net.Conn, error) { return net.Dial("tcp", address) })
	return nil
}

// Close ends the namespace and whatever runs in it.
func (n *Network) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, listener := range n.listeners {
		listener.Close()
	}
	close(n.closed)
}

func (n *Network) forward(listener net.Listener, dial func() (net.Conn, error)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.listeners = append(n.listeners, listener)
	go loopback.Relay(listener, dial)
}

func (n *Network) within(call func() error) error {
	result := make(chan error, 1)
	select {
	case n.calls <- func() { result <- call() }:
		return <-result
	case <-n.closed:
		return net.ErrClosed
	}
}

func enterNewNamespace() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return err
	}
	return raiseLoopback()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
