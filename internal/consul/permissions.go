package consul

import (
	"fmt"
	"net/http"
)

// Resource is a kind of thing that ACL rules name.
type Resource string

// The resources that watches read.
const (
	KeyResource     Resource = "key"
	NodeResource    Resource = "node"
	QueryResource   Resource = "query"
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
