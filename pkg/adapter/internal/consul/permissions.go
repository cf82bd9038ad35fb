package consul

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/hashicorp/consul/api"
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

// permissionsAtOnce is Consul's limit for one request.
const permissionsAtOnce = 64

// noVerdict holds the answers of a Consul with no ACLs, or without the endpoint.
var noVerdict = []int{http.StatusUnauthorized, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}

type permission struct {
	Resource             Resource
	Segment, Access      string
	Namespace, Partition string `json:",omitempty"`
	Allow                bool   `json:",omitempty"`
}

// ConfirmReadable fails where the token may not read one of the names. No documented endpoint tells a
// hidden node from one that has left, so this asks the one that Consul's UI does.
func (c *Conn) ConfirmReadable(ctx context.Context, resource Resource, names sets.Set[string]) error {
	var wanted []permission
	for _, name := range sets.List(names) {
		wanted = append(wanted, permission{Resource: resource, Segment: name, Access: "read", Namespace: c.Origin.Namespace, Partition: c.Origin.Partition})
	}
	for batch := range slices.Chunk(wanted, permissionsAtOnce) {
		verdicts, err := c.authorize(ctx, batch)
		if err != nil {
			return c.explain(err)
		}
		for _, verdict := range verdicts {
			if !verdict.Allow {
				return errorf(ReasonPermissionLost, "the token lacks %s:read for %.64q", resource, verdict.Segment)
			}
		}
	}
	return nil
}

// authorize makes its own request, since Consul's client has no way to POST.
func (c *Conn) authorize(ctx context.Context, wanted []permission) (verdicts []permission, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	address := c.config.Address.JoinPath("v1/internal/acl/authorize")
	address.RawQuery = url.Values{"dc": {c.Origin.Datacenter}}.Encode()
	body, _ := json.Marshal(wanted) // This type always encodes.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := roundTripper{c}.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil || slices.Contains(noVerdict, response.StatusCode) {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, api.StatusError{Code: response.StatusCode, Body: string(body)}
	}
	err = json.Unmarshal(body, &verdicts)
	return verdicts, err
}
