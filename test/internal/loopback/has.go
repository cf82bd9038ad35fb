package loopback

import (
	"net"
	"net/netip"
)

// Has reports whether a host:port is on loopback. It looks up no name, so the only one that counts is localhost.
func Has(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return false
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return host == "localhost"
}
