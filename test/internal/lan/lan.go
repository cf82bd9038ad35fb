// Package lan makes machines out of namespaces, and connects them over veth to one bridge.
//
// It needs root, and a network that has only loopback. So no packet can leave, whatever its address.
package lan

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"strings"
	"sync"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

const bridge = "lan"

// The LAN's addresses are those that are reserved for documentation.
var (
	VMs  = netip.MustParsePrefix("192.0.2.0/24")
	Pods = netip.MustParsePrefix("198.51.100.0/24")
	// Local are addresses of this process's own network.
	Local = netip.MustParsePrefix("203.0.113.0/24")

	ipv6 = netip.MustParsePrefix("2001:db8::/96")
)

// LAN is the bridge, and hands out its addresses.
type LAN struct {
	// Address is where machines reach this process, and the programs that it has started beside it.
	Address netip.Addr

	mu    sync.Mutex
	last  map[netip.Prefix]netip.Addr
	taken map[netip.Addr]bool
}

// Start makes the bridge, which lasts as long as this process's network does.
func Start(ctx context.Context) (*LAN, error) {
	if err := loopback.CheckAlone(); err != nil {
		return nil, err
	}
	l := &LAN{last: map[netip.Prefix]netip.Addr{}, taken: map[netip.Addr]bool{}}
	var err error
	if l.Address, err = l.take(Local); err != nil {
		return nil, err
	}
	return l, runIP(exec.CommandContext(ctx, "ip", "-batch", "-"),
		// Without an address of its own, a bridge changes to that of its lowest port.
		fmt.Sprintf("link add %s address %s up type bridge", bridge, hardwareAddress(l.Address)),
		fmt.Sprintf("address add %s/24 dev %s", l.Address, bridge),
		fmt.Sprintf("route add %s dev %s", VMs, bridge),
		fmt.Sprintf("route add %s dev %s", Pods, bridge),
	)
}

// AddLocalAddress gives this process's network one more address, for a server that needs a fixed port.
func (l *LAN) AddLocalAddress(ctx context.Context) (netip.Addr, error) {
	address, err := l.take(Local)
	if err != nil {
		return address, err
	}
	return address, runIP(exec.CommandContext(ctx, "ip", "-batch", "-"), fmt.Sprintf("address add %s/24 dev %s", address, bridge))
}

// Expose makes a server on loopback reachable for machines until ctx ends, and returns that host:port.
func (l *LAN) Expose(ctx context.Context, server string) (string, error) {
	listener, err := net.Listen("tcp", netip.AddrPortFrom(l.Address, 0).String())
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go loopback.Relay(listener, func() (net.Conn, error) { return net.Dial("tcp", server) })
	return listener.Addr().String(), nil
}

// take goes round a range, so that an address rests for as long as possible before it is used again.
func (l *LAN) take(from netip.Prefix) (netip.Addr, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for range 254 {
		next := l.last[from].Next()
		if !from.Contains(next.Next()) {
			next = from.Addr().Next()
		}
		l.last[from] = next
		if !l.taken[next] {
			l.taken[next] = true
			return next, nil
		}
	}
	return netip.Addr{}, fmt.Errorf("every address of %s is in use", from)
}

func (l *LAN) release(address netip.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.taken, address)
}

// hardwareAddress follows from the IP address, so that no neighbour's ARP cache is ever stale.
func hardwareAddress(address netip.Addr) net.HardwareAddr {
	return append(net.HardwareAddr{0x02, 0}, address.AsSlice()...)
}

// runIP gives commands to an "ip -batch -".
func runIP(ip *exec.Cmd, commands ...string) error {
	ip.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	if out, err := ip.CombinedOutput(); err != nil {
		return fmt.Errorf("ip %q: %w\n%s", commands, err, out)
	}
	return nil
}
