package desired

import (
	"crypto/sha256"
	"net/netip"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// addresses hands out virtual IPs. A host's first choice comes from a hash of its name,
// so that it most likely gets the same one even when nothing is left to adopt.
type addresses struct {
	byHost map[string]netip.Addr
	hosts  map[netip.Addr]string
}

func newAddresses() addresses {
	return addresses{byHost: map[string]netip.Addr{}, hosts: map[netip.Addr]string{}}
}

// restore gives a host the address that it had, if that is free.
func (a *addresses) restore(host translate.Host) {
	if had := host.Entry.Spec.Addresses; len(had) == 1 {
		if address, err := netip.ParseAddr(had[0]); err == nil && a.hosts[address] == "" {
			a.take(host.Name(), address)
		}
	}
}

// assign gives the fixed address if there is one, else the one that the host has, else a free one.
// It names the host that a fixed address was taken from.
func (a *addresses) assign(host string, fixed netip.Addr, mapping *translate.Mapping, share clusterview.Share, isForeign func(netip.Addr) bool) (address netip.Addr, displaced string, ok bool) {
	if fixed.IsValid() {
		if holder := a.hosts[fixed]; holder != host {
			displaced = holder
			delete(a.byHost, holder)
		}
		a.take(host, fixed)
		return fixed, displaced, true
	}
	within := mapping.VirtualIPs
	isSpare := func(address netip.Addr) bool { return mapping.FixedIPs[address] == "" && !address.IsUnspecified() }
	if current := a.byHost[host]; within.Contains(current) && isSpare(current) {
		return current, "", true
	}
	isShared := within == clusterview.SharedRange
	first := firstChoice(within, share, host)
	isFree := func(address netip.Addr) bool {
		return (!isShared || share.Allows(address)) && isSpare(address) && a.hosts[address] == "" && !isForeign(address)
	}
	address = first
	for !isFree(address) {
		address = address.Next()
		if !within.Contains(address) {
			address = within.Addr()
		}
		if address == first {
			a.release(host)
			return netip.Addr{}, "", false
		}
	}
	a.take(host, address)
	return address, "", true
}

func (a *addresses) take(host string, address netip.Addr) {
	delete(a.hosts, a.byHost[host])
	a.byHost[host] = address
	a.hosts[address] = host
}

func (a *addresses) release(host string) {
	delete(a.hosts, a.byHost[host])
	delete(a.byHost, host)
}

func firstChoice(within netip.Prefix, share clusterview.Share, host string) netip.Addr {
	address := hashInto(within, host)
	if within == clusterview.SharedRange {
		return share.Into(address)
	}
	return address
}

func hashInto(within netip.Prefix, host string) netip.Addr {
	sum := sha256.Sum256([]byte(host))
	bytes := within.Addr().AsSlice()
	for i := range bytes {
		fixedBits := min(max(within.Bits()-8*i, 0), 8)
		bytes[i] |= sum[i] & byte(0xff>>fixedBits)
	}
	address, _ := netip.AddrFromSlice(bytes)
	return address
}
