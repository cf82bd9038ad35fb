package mcp

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	mcpapi "istio.io/api/mcp/v1alpha1"

	"github.com/eventingconsul/eventing-consul/internal/gzipped"
)

// The snapshot is split by service, so each shard makes sense alone, and a change rewrites only one.
// A shard is a gzip of istio.mcp.v1alpha1.Resource messages, each after its length as a varint.
const (
	// Shards is how many ConfigMaps a snapshot has.
	Shards = 8
	// maxShardBytes is what a ConfigMap holds, less its metadata.
	maxShardBytes = 1000 << 10
)

// ShardName names one ConfigMap of the snapshot of a sink's workload.
func ShardName(workload string, shard int) string {
	return fmt.Sprintf("%s-snapshot-%d", workload, shard)
}

// split sorts each shard by name, which makes its digest stable and puts what is alike together.
func split(entries []*entry) (shards [Shards][]*entry) {
	for _, e := range entries {
		shard := crc32.ChecksumIEEE([]byte(e.service)) % Shards
		shards[shard] = append(shards[shard], e)
	}
	for _, shard := range shards {
		slices.SortFunc(shard, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	}
	return shards
}

// saved is a snapshot's content. Its shards differ in age, by much where one can't be written.
type saved [Shards]state

// over takes from the snapshot only the shards that are newer than a pod's own state, if that is complete.
func (s saved) over(own state) state {
	ownShards := split(own.entries)
	all := state{complete: true}
	for i, shard := range s {
		if own.complete && shard.revision <= own.revision {
			shard = state{ownShards[i], own.revision, true}
		}
		all = state{append(all.entries, shard.entries...), max(all.revision, shard.revision), all.complete && shard.complete}
	}
	return all
}

func digestOf(shard []*entry) string {
	var versions []byte
	for _, e := range shard {
		versions = append(versions, e.version...)
	}
	digest := sha256.Sum256(versions)
	return hex.EncodeToString(digest[:8])
}

func pack(shard []*entry) ([]byte, error) {
	packed, err := gzipped.Pack(gzipped.Fast, func(w io.Writer) error {
		var record []byte
		for _, e := range shard {
			record = protowire.AppendBytes(record[:0], e.full.Value)
			if _, err := w.Write(record); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(packed) > maxShardBytes {
		return nil, fmt.Errorf("its %d entries take %d KiB, and the limit is %d: split the catalog over several sinks", len(shard), len(packed)>>10, maxShardBytes>>10)
	}
	return packed, nil
}

func unpack(packed []byte) (shard []*entry, err error) {
	raw, err := gzipped.Unpack(packed)
	if err != nil {
		return nil, err
	}
	for len(raw) > 0 {
		record, length := protowire.ConsumeBytes(raw)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		var resource mcpapi.Resource
		if err := proto.Unmarshal(record, &resource); err != nil {
			return nil, err
		}
		e, err := newEntry(&resource, slices.Clone(record)) // Or one entry would keep the whole shard in memory.
		if err != nil {
			return nil, err
		}
		shard = append(shard, e)
		raw = raw[length:]
	}
	return shard, nil
}
