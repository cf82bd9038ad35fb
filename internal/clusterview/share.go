package clusterview

import (
	"crypto/sha256"
	"net/netip"
	"slices"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// SharedRange is the default range of virtual IPs.
var SharedRange = netip.MustParsePrefix(sinks.DefaultVirtualIPRange)

// blocks is how many parts the default range of virtual IPs has, by their second byte.
const blocks = 256

// Share is the part of the default range of virtual IPs from which one sink hands out new addresses. No two sinks share
// a block, so they needn't tell each other of each address. The zero value is the whole range.
type Share struct {
	// Home is the block that the sink always has. Only means that it has no other.
	Home byte `json:"home,omitempty"`
	Only bool `json:"only,omitempty"`
	// Others are the homes of the other sinks, for the one that has the rest.
	Others []byte `json:"others,omitempty"`
	// Taken are the addresses there that other sinks handed out before the range was shared so, sorted.
	Taken []netip.Addr `json:"taken,omitempty"`
}

// ShareOut gives each sink a home by its name, and the first one all other blocks too. So a lone sink has the whole range.
// Sinks beyond the 256th have no home of their own.
func ShareOut(names []string) []Share {
	shares := make([]Share, len(names))
	var homes []byte
	for i, sink := range names {
		home := sha256.Sum256([]byte(sink))[0]
		for len(homes) < blocks && slices.Contains(homes, home) {
			home++
		}
		homes = append(homes, home)
		shares[i] = Share{Home: home, Only: i > 0}
	}
	if len(names) > 1 {
		shares[0].Others = homes[1:]
	}
	return shares
}

// Covers reports whether an IPv4 address is in one of the sink's blocks.
func (s Share) Covers(address netip.Addr) bool {
	block := address.As4()[1]
	return block == s.Home || !s.Only && !slices.Contains(s.Others, block)
}

// Allows reports whether the sink may hand an IPv4 address out.
func (s Share) Allows(address netip.Addr) bool {
	_, isTaken := slices.BinarySearchFunc(s.Taken, address, netip.Addr.Compare)
	return s.Covers(address) && !isTaken
}

// Into moves an IPv4 address from another sink's block to the same place in the home block.
func (s Share) Into(address netip.Addr) netip.Addr {
	if s.Covers(address) {
		return address
	}
	bytes := address.As4()
	bytes[1] = s.Home
	return netip.AddrFrom4(bytes)
}
