package registrar

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// nodeAddress is never given to a caller, since each instance has an address of its own.
const nodeAddress = "127.0.0.1"

// Why the registrar can't work, or works in a less safe way, beside the reasons that any client of Consul has.
const (
	reasonPermissionDenied  = "PermissionDenied"
	reasonNodeTaken         = "NodeTaken"
	reasonClusterNameShared = "ClusterNameShared"
	reasonNodeFailing       = "NodeFailing"
	reasonNodesHidden       = "NodesHidden"
)

// node is the registrar's node in Consul. Other registrars may have instances on it too, so it is never removed.
type node struct {
	name   string
	owner  registered.Owner
	client *consul.Client
}

// refusal is why Consul doesn't take a claim's changes.
type refusal struct {
	service string
	lease.Condition
}

// read fails for a node on which no instance would last, unless they are to go anyway. It creates one that is missing.
func (n node) read(ctx context.Context, isLeaving bool) (consul.NodeContent, error) {
	content, err := n.client.NodeContent(ctx, n.name)
	switch {
	case err != nil:
	case !content.IsVisible:
		err = n.create(ctx)
	case content.HasAgent() && !isLeaving:
		err = consul.Errorf(reasonNodeTaken, "the node %q has a Consul agent, which would remove the instances: choose another name for cluster", n.name)
	}
	return content, err
}

// create is for a node that the token doesn't see. So it also finds out whether the token may use it.
func (n node) create(ctx context.Context) error {
	refusals, err := n.transact(ctx, []consul.Operation{consul.CreateNode(n.name, nodeAddress, map[string]string{registered.MetaSource: registered.Source})})
	switch {
	case err != nil || len(refusals) == 0:
		return err
	case refusals[0].IsDenied() && !n.client.HasToken():
		return consul.Errorf(reasonPermissionDenied, "Consul requires a token to register the node %q: set consul.token or consul.login", n.name)
	case refusals[0].IsDenied():
		return consul.Errorf(reasonPermissionDenied, "the token lacks node:write for the node %q", n.name)
	}
	return consul.Errorf(consul.ReasonConsulError, "Consul refuses to create the node %q: %.200q", n.name, refusals[0].What)
}

// write makes the changes, in batches. One refused operation undoes its whole batch, so that claim's changes of the
// same kind are set aside, and the rest are made again. Its dead pods then still leave.
func (n node) write(ctx context.Context, changes []change) (refused map[types.NamespacedName]refusal, err error) {
	refused = map[types.NamespacedName]refusal{}
	type kind struct {
		claim        types.NamespacedName
		setsInstance bool
	}
	setAside := sets.New[kind]()
	for len(changes) > 0 {
		batch, operations, err := firstBatch(changes)
		if err != nil {
			return nil, err
		}
		refusals, err := n.transact(ctx, operations)
		if err != nil {
			return nil, err
		}
		if len(refusals) == 0 {
			changes = changes[len(batch):]
		}
		for _, why := range refusals {
			c := changeAt(batch, why.OpIndex)
			setAside.Insert(kind{c.claim, c.setsInstance})
			if _, isKnown := refused[c.claim]; !isKnown {
				refused[c.claim] = refusalOf(c.service, why)
			}
		}
		changes = slices.DeleteFunc(changes, func(c change) bool { return setAside.Has(kind{c.claim, c.setsInstance}) })
	}
	return refused, nil
}

func refusalOf(service string, why consul.Refusal) refusal {
	if why.IsDenied() {
		return refusal{service, lease.NewCondition(reasonPermissionDenied, fmt.Errorf("the token lacks service:write for the service %.128q", service))}
	}
	return refusal{service, lease.NewCondition(problem.WriteRefused, fmt.Errorf("the write is refused by Consul: %.200q", why.What))}
}

func (n node) transact(ctx context.Context, operations []consul.Operation) ([]consul.Refusal, error) {
	if err := lease.Check(ctx); err != nil {
		return nil, err
	}
	refusals, err := n.client.Transact(ctx, operations)
	outcome := "ok"
	if err != nil || len(refusals) > 0 {
		outcome = "failed"
	}
	transactionsMetric.Add(ctx, 1, outcome)
	return refusals, err
}

// sharing tells of another cluster's instances on the node. If that cluster is gone, nothing else would.
func (n node) sharing(content consul.NodeContent) error {
	for _, service := range content.Services {
		if id, isRegistered := registered.Parse(service.ID); isRegistered && id.Cluster != n.owner.Cluster {
			return consul.Errorf(reasonClusterNameShared, "another cluster has instances on the node %q: give each cluster its own name, or deregister the node if that cluster is gone", n.name)
		}
	}
	return nil
}

// failing tells of a check that someone has put on the node itself. It isn't the registrar's to remove.
func (n node) failing(content consul.NodeContent) error {
	for _, check := range content.Checks {
		if check.ServiceID == "" && check.Status == events.Critical {
			return consul.Errorf(reasonNodeFailing, "the node %q has the failing check %.64q, so Consul gives callers none of the instances", n.name, check.CheckID)
		}
	}
	return nil
}

// hiding tells of a token that can't see the nodes on which pods register themselves.
func (n node) hiding(ctx context.Context) error {
	denied, err := n.client.Denied(ctx, sets.New(consul.Permission{Resource: consul.NodeResource, Name: "any-node"}))
	if err != nil {
		return err
	}
	if denied.Len() > 0 {
		return consul.Errorf(reasonNodesHidden, `the token lacks node:read for node_prefix "", so a pod that registers itself may be registered twice`)
	}
	return nil
}
