package consul

import (
	"context"

	"github.com/hashicorp/consul/api"
)

// Pair is a key with its value.
type Pair = api.KVPair

// Keys reads the keys under a prefix. Those that the token may not read are left out with no sign.
func (c *Conn) Keys(ctx context.Context, prefix string, query Query) (Reply[map[string]Pair], error) {
	reply, err := call(ctx, c, query, func(options *api.QueryOptions) (api.KVPairs, *api.QueryMeta, error) {
		return c.client.KV().List(prefix, options)
	})
	return byKey(reply.Index, reply.Value...), err
}

// Key reads one key, if it exists. It fails where the token may not read it.
func (c *Conn) Key(ctx context.Context, key string, query Query) (Reply[map[string]Pair], error) {
	reply, err := call(ctx, c, query, func(options *api.QueryOptions) (*api.KVPair, *api.QueryMeta, error) {
		return c.client.KV().Get(key, options)
	})
	return byKey(reply.Index, reply.Value), err
}

func byKey(index uint64, pairs ...*Pair) Reply[map[string]Pair] {
	reply := Reply[map[string]Pair]{Value: map[string]Pair{}, Index: index}
	for _, pair := range pairs {
		if pair != nil {
			reply.Value[pair.Key] = *pair
		}
	}
	return reply
}
