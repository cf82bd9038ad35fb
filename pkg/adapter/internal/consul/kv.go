package consul

import (
	"context"
	"net/http"
	"net/url"

	"github.com/hashicorp/consul/api"
)

const keysPath = "/v1/kv/"

// Pair is a key with its value.
type Pair = api.KVPair

// Keys reads the keys under a prefix. Those that the token may not read are left out.
func (c *Client) Keys(ctx context.Context, prefix string, query Query) (Reply[map[string]Pair], error) {
	return c.readPairs(ctx, request{path: keysPath + prefix, params: url.Values{"recurse": {"true"}}, Query: query})
}

// Key reads one key, if it exists. It fails where the token may not read it.
func (c *Client) Key(ctx context.Context, key string, query Query) (Reply[map[string]Pair], error) {
	return c.readPairs(ctx, request{path: keysPath + key, Query: query})
}

func (c *Client) readPairs(ctx context.Context, r request) (Reply[map[string]Pair], error) {
	r.expected = []int{http.StatusNotFound}
	reply, err := get[[]Pair](ctx, c, r)
	if r.expects(err) {
		err = nil
	}
	pairs := make(map[string]Pair, len(reply.Value))
	for _, pair := range reply.Value {
		pairs[pair.Key] = pair
	}
	return Reply[map[string]Pair]{pairs, reply.Meta}, err
}

// IsKeyHidden asks the leader whether the token may read a key: a list leaves such a key out, but a read of it alone
// is refused. It is false for a key that no URL can name, such as a//b, and for one that newer versions refuse to look up.
func (c *Client) IsKeyHidden(ctx context.Context, key string) (bool, error) {
	r := request{path: keysPath + key, expected: []int{
		http.StatusForbidden, http.StatusNotFound, http.StatusBadRequest, http.StatusMovedPermanently, http.StatusTemporaryRedirect,
	}}
	_, err := call[[]struct{}](ctx, c, r)
	if r.expects(err) {
		return statusOf(err) == http.StatusForbidden, nil
	}
	return false, err
}
