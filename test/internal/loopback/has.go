package loopback

import (
	"fmt"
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

// CheckAlone fails unless loopback is this process's only network, so that nothing can leave it.
func CheckAlone() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("this network has the interface %s beside loopback", link.Name)
		}
	}
	return nil
}
