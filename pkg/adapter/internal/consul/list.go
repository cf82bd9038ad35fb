package consul

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
)

const listPath = "/v1/catalog/services"

var errCatalogEmpty = Errorf(ReasonCatalogEmpty, "Consul lists no service, not even its own: the token is missing or lacks service:read")

// Listed is a service in the catalog's list.
type Listed struct {
	// Spelling is a name that it is registered under. Look-ups ignore case, but ACL rules don't.
	Spelling string
	// Tags are those of all its instances, sorted.
	Tags []string
}

// Services lists the catalog, by lower-cased name. It fails where the list is empty for a lack of permission.
func (c *Client) Services(ctx context.Context, query Query) (Reply[map[string]Listed], error) {
	list := c.listLocal
	if c.config.Origin.Peer != "" {
		list = c.listImported
	}
	reply, err := list(ctx, query)
	services := make(map[string]Listed, len(reply.Value))
	for spelling, tags := range reply.Value {
		name := strings.ToLower(spelling)
		other := services[name]
		services[name] = Listed{Spelling: max(spelling, other.Spelling), Tags: sortedSet(append(tags, other.Tags...))}
	}
	return Reply[map[string]Listed]{services, reply.Meta}, err
}

func (c *Client) listLocal(ctx context.Context, query Query) (Reply[map[string][]string], error) {
	reply, err := get[map[string][]string](ctx, c, request{path: listPath, Query: query, urgent: query.After == 0})
	if err != nil {
		return reply, err
	}
	c.mu.Lock()
	if query.toLeader() {
		c.health.listIndex = reply.Index
	}
	for c.lastListed = range reply.Value {
		break
	}
	// A token that is narrow on purpose may read the last service that left, and no other.
	sample := Permission{ServiceResource, cmp.Or(c.lastListed, "consul")}
	c.mu.Unlock()
	if len(reply.Value) > 0 {
		return reply, nil
	}
	if empty, err := c.MayBeEmpty(ctx, reply.Meta, sample); !empty {
		return reply, cmp.Or(err, error(errCatalogEmpty))
	}
	return reply, nil
}

// listImported asks the endpoint of Consul's UI, since the catalog's own list ignores the peer and gives local services.
func (c *Client) listImported(ctx context.Context, query Query) (Reply[map[string][]string], error) {
	peer := c.config.Origin.Peer
	reply, err := get[[]struct {
		Name, PeerName, Namespace string
		Tags                      []string
		InstanceCount             int
	}](ctx, c, request{path: "/v1/internal/ui/services", params: url.Values{"peer": {peer}}, Query: query, urgent: query.After == 0})
	list := Reply[map[string][]string]{map[string][]string{}, reply.Meta}
	for _, row := range reply.Value {
		// A proxy's destination has a row with no instances, and Enterprise has the rows of every namespace.
		if strings.EqualFold(row.PeerName, peer) && row.InstanceCount > 0 && c.isInNamespace(row.Namespace) {
			list.Value[row.Name] = append(list.Value[row.Name], row.Tags...)
		}
	}
	switch {
	case err != nil || len(list.Value) > 0:
		return list, err
	case reply.Filtered:
		return list, Errorf(ReasonCatalogEmpty, "the token isn't allowed to read any service of the peer %q: give it service:read", peer)
	}
	// An unknown peer has no services either, and a Consul without peering lists its own.
	r := request{path: "/v1/peering/" + peer, params: url.Values{"ns": {""}}, expected: []int{http.StatusNotFound, http.StatusForbidden}}
	switch _, err := call[struct{}](ctx, c, r); {
	case !r.expects(err):
		return list, err
	case statusOf(err) == http.StatusNotFound:
		return list, Errorf(ReasonUnknownPeer, "Consul has no peer %q; peering needs Consul 1.13 or newer", peer)
	}
	return list, Errorf(ReasonCatalogEmpty, "Consul lists no service of the peer %q, and the token lacks peering:read to confirm that", peer)
}

// isInNamespace takes the namespace of a row, which only Enterprise gives.
func (c *Client) isInNamespace(namespace string) bool {
	return namespace == "" || strings.EqualFold(namespace, cmp.Or(c.config.Origin.Namespace, "default"))
}
