package mcp

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	mcpapi "istio.io/api/mcp/v1alpha1"
)

// mirror is what a client has been given, by kind and then by the encoding of each entry's stub.
type mirror map[kind]map[string]*entry

// apply takes an answer.
func (m mirror) apply(response *discovery.DiscoveryResponse) (state, error) {
	at, err := strconv.ParseInt(response.VersionInfo, 10, 64)
	if err != nil {
		return state{}, fmt.Errorf("the answer's version: %w", err)
	}
	had := m[kind(response.TypeUrl)]
	has := make(map[string]*entry, len(response.Resources))
	for _, encoded := range response.Resources {
		e := had[string(encoded.Value)]
		if e == nil {
			var resource mcpapi.Resource
			if err := encoded.UnmarshalTo(&resource); err != nil {
				return state{}, err
			}
			e, err = newEntry(&resource, encoded.Value)
			if err != nil {
				return state{}, err
			}
		}
		has[string(e.stub.Value)] = e
	}
	m[kind(response.TypeUrl)] = has
	entries := slices.AppendSeq(slices.Collect(maps.Values(m[serviceEntries])), maps.Values(m[workloadEntries]))
	return state{entries: entries, revision: revision(at), complete: m.isComplete()}, nil
}

// isComplete reports whether both kinds have come.
func (m mirror) isComplete() bool { return len(m) == len(bodyTypes) }
