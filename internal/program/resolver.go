package program

import (
	"context"
	"net"
	"os"
)

// Resolver is the pod's own, unless NAMESERVER gives the host and the port of another, as on the local stack.
func Resolver() *net.Resolver {
	nameserver := os.Getenv("NAMESERVER")
	if nameserver == "" {
		return net.DefaultResolver
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, nameserver)
	}}
}
