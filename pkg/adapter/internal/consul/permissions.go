package consul

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Resource is a kind of thing that ACL rules name.
type Resource string

// The resources that watches read.
const (
	KeyResource     Resource = "key"
	NodeResource    Resource = "node"
	ServiceResource Resource = "service"
)

// Permission is that of reading one thing.
type Permission struct {
	Resource Resource
	Name     string
}

func (p Permission) String() string { return fmt.Sprintf("%s:read for %.64q", p.Resource, p.Name) }

// permissionsAtOnce is Consul's limit for one request.
const permissionsAtOnce = 64

// noVerdict holds the answers of a Consul that has no ACLs, and of a Consul or a proxy that doesn't serve the endpoint.
var noVerdict = []int{
	http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented,
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

type verdict struct {
	Resource             Resource
	Segment, Access      string
	Namespace, Partition string `json:",omitempty"`
	Allow                bool   `json:",omitempty"`
}

// Denied gives those of the permissions that the token lacks. No documented endpoint tells a hidden node from one that
// has left, so this asks the one that Consul's UI does. Where that isn't served, the reason is ReasonPermissionsUnchecked.
// A client agent answers from a cache, so a permission that was lost in the last 30 s may still pass.
func (c *Client) Denied(ctx context.Context, wanted sets.Set[Permission]) (sets.Set[Permission], error) {
	var questions []verdict
	for permission := range wanted {
		questions = append(questions, verdict{
			Resource: permission.Resource, Segment: permission.Name, Access: "read", Namespace: c.config.Origin.Namespace, Partition: c.config.Origin.Partition,
		})
	}
	denied := sets.New[Permission]()
	for batch := range slices.Chunk(questions, permissionsAtOnce) {
		body, _ := json.Marshal(batch) // This type always encodes.
		r := request{path: "/v1/internal/acl/authorize", body: body, expected: noVerdict, Query: Query{Stale: true}}
		reply, err := call[[]verdict](ctx, c, r)
		switch {
		case r.expects(err) && strings.Contains(err.Error(), "ACL support disabled"):
			return nil, nil
		case r.expects(err):
			return nil, Errorf(ReasonPermissionsUnchecked,
				"the token's permissions can't be checked, so losing one would look like a deregistration: %s answers %d", r.path, statusOf(err))
		case err != nil:
			return nil, fmt.Errorf("checking permissions: %w", err)
		case len(reply.Value) != len(batch):
			return nil, Errorf(ReasonConsulError, "checking permissions: Consul answers %d of %d questions", len(reply.Value), len(batch))
		}
		for i, answer := range reply.Value {
			if !answer.Allow {
				denied.Insert(Permission{batch[i].Resource, batch[i].Segment})
			}
		}
	}
	return denied, nil
}

// MayBeEmpty reports whether an empty table is to be believed. Consul answers a lack of permission in the same way,
// and only an Enterprise namespace or partition can be without servers. The sample is a name that such a table could hold.
func (c *Client) MayBeEmpty(ctx context.Context, meta Meta, sample Permission) (bool, error) {
	origin := c.config.Origin
	if scoped := slices.ContainsFunc([]string{origin.Namespace, origin.Partition}, func(name string) bool { return name != "" && name != "default" }); !scoped || meta.Filtered {
		return false, nil
	}
	denied, err := c.Denied(ctx, sets.New(sample))
	if ReasonOf(err) == ReasonPermissionsUnchecked {
		return false, nil
	}
	return err == nil && denied.Len() == 0, err
}
