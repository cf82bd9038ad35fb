package main

import (
	"context"
	"net/netip"
	"time"

	"github.com/prometheus/procfs"
)

// peakConnections samples the connections from 127.0.0.1 to an address until the context ends.
// The benchmark's own client dials from another address.
func peakConnections(ctx context.Context, to netip.AddrPort) (peak int, err error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, err
	}
	const established = 1
	for tick := time.Tick(250 * time.Millisecond); ctx.Err() == nil; <-tick {
		sockets, err := proc.NetTCP() //nolint:staticcheck // Its successor needs netlink, for no gain here.
		if err != nil {
			return 0, err
		}
		open := map[uint64]bool{} // The table can show a socket twice while it changes.
		for _, socket := range sockets {
			if socket.St == established && socket.RemPort == uint64(to.Port()) && socket.LocalAddr.String() == "127.0.0.1" {
				open[socket.LocalPort] = true
			}
		}
		peak = max(peak, len(open))
	}
	return peak, nil
}
