package consul

import (
	"maps"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	txnPath = "/v1/txn"
	// MaxOperations and MaxTransactionBytes are Consul's limits for one transaction.
	MaxOperations       = 64
	MaxTransactionBytes = 512 << 10
	// agentCheck is the check of each node that has an agent.
	agentCheck = "serfHealth"
)

// Registration is an instance on a node that has no agent.
type Registration struct {
	ID, Service     string
	Kind            string `json:",omitempty"`
	Address         string
	Port            int
	Tags            []string
	Meta            map[string]string
	Weights         events.Weights
	TaggedAddresses map[string]events.Address `json:",omitempty"`
	Scope
}

// Equal compares all that a caller can see.
func (r Registration) Equal(other Registration) bool {
	return r.ID == other.ID && r.Service == other.Service && r.Kind == other.Kind && r.Address == other.Address && r.Port == other.Port &&
		r.Weights == other.Weights && slices.Equal(r.Tags, other.Tags) && maps.Equal(r.Meta, other.Meta) &&
		maps.Equal(r.TaggedAddresses, other.TaggedAddresses)
}

// Scope is set only in Consul Enterprise.
type Scope struct {
	Namespace, Partition string `json:",omitempty"`
}

// StaticCheck is a check that nothing runs. It has the status that it was last given.
type StaticCheck struct {
	Node, CheckID, Name    string
	Status                 events.Health
	Output                 string
	ServiceID, ServiceName string
	Scope
}

// NodeContent is what the token can read of one node.
type NodeContent struct {
	IsVisible bool
	Services  []Registration
	Checks    []StaticCheck
}

// HasAgent reports whether an agent would remove what others register on the node.
func (n NodeContent) HasAgent() bool {
	return slices.ContainsFunc(n.Checks, func(check StaticCheck) bool { return check.CheckID == agentCheck })
}

// Operation is one step of a transaction. It has one of its fields.
type Operation struct {
	Node    *nodeOperation    `json:",omitempty"`
	Service *serviceOperation `json:",omitempty"`
	Check   *checkOperation   `json:",omitempty"`
}

type nodeOperation struct {
	Verb string
	Node struct {
		Node, Address string
		Meta          map[string]string
		Partition     string `json:",omitempty"`
	}
}

type serviceOperation struct {
	Verb, Node string
	Service    Registration
}

type checkOperation struct {
	Verb  string
	Check StaticCheck
}

// CreateNode fails where the node exists.
func CreateNode(name, address string, meta map[string]string) Operation {
	create := &nodeOperation{Verb: "cas"}
	create.Node.Node = name
	create.Node.Address = address
	create.Node.Meta = meta
	return Operation{Node: create}
}

// SetService writes nothing where the node is missing, and doesn't fail. A SetCheck beside it does.
func SetService(node string, service Registration) Operation {
	return Operation{Service: &serviceOperation{Verb: "set", Node: node, Service: service}}
}

// DeleteService takes the instance's checks with it.
func DeleteService(node string, service Registration) Operation {
	return Operation{Service: &serviceOperation{Verb: "delete", Node: node, Service: Registration{ID: service.ID, Service: service.Service}}}
}

// SetCheck creates or replaces a check.
func SetCheck(check StaticCheck) Operation {
	return Operation{Check: &checkOperation{Verb: "set", Check: check}}
}

// DeleteCheck removes a check.
func DeleteCheck(check StaticCheck) Operation {
	return Operation{Check: &checkOperation{Verb: "delete", Check: check}}
}

// setScope is needed because a transaction ignores the namespace and the partition in its URL.
func (o Operation) setScope(scope Scope) {
	switch {
	case o.Node != nil:
		o.Node.Node.Partition = scope.Partition
	case o.Service != nil:
		o.Service.Service.Scope = scope
	default:
		o.Check.Check.Scope = scope
	}
}

// Refusal is why one operation has made Consul roll its transaction back.
type Refusal struct {
	OpIndex int
	What    string
}

// IsDenied reports whether the token lacks a permission.
func (r Refusal) IsDenied() bool { return strings.Contains(r.What, "Permission denied") }
