package registrar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/registered"
)

// change is what one instance needs, of itself or of its checks. Its operations go in one transaction, so no instance
// is ever without its check.
type change struct {
	claim       types.NamespacedName
	id, service string
	// addsTraffic means that the instance passes afterwards, and isNewPod that Consul has none for its pod so far.
	addsTraffic, isNewPod bool
	// setsInstance means that it has the claim's tags and Meta in it, which Consul may refuse.
	setsInstance bool
	operations   []consul.Operation
}

// changesFor gives the way from what a node has to what is wanted. The instances that are to pass come first, so that
// a service whose pods are replaced never lacks one.
func changesFor(owner registered.Owner, node string, have consul.NodeContent, w wanted) (changes []change) {
	checks := map[string][]consul.StaticCheck{}
	for _, check := range have.Checks {
		checks[check.ServiceID] = append(checks[check.ServiceID], check)
	}
	written := make(map[string]consul.Registration, len(have.Services))
	for _, service := range have.Services {
		written[service.ID] = service
		id, isRegistered := registered.Parse(service.ID)
		_, isWanted := w.instances[service.ID]
		if isRegistered && id.Owner == owner && !isWanted && !w.held.Has(id.Claim) {
			changes = append(changes, change{claim: id.Claim, id: service.ID, service: service.Service, operations: []consul.Operation{consul.DeleteService(node, service)}})
		}
	}
	for id, i := range w.instances {
		before, exists := written[id]
		c := change{claim: i.claim, id: id, service: i.Service, addsTraffic: i.isReady, operations: repairChecks(i.check(node), checks[id])}
		if exists && len(c.operations) > 0 {
			changes = append(changes, c)
		}
		if !i.Equal(before) {
			c.setsInstance = true
			c.isNewPod = i.isPod && !exists
			c.operations = []consul.Operation{consul.SetService(node, i.Registration), consul.SetCheck(i.check(node))} // A check has a copy of the tags.
			changes = append(changes, c)
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(rank[a.addsTraffic], rank[b.addsTraffic]), cmp.Compare(a.id, b.id))
	})
	return changes
}

func repairChecks(own consul.StaticCheck, checks []consul.StaticCheck) (operations []consul.Operation) {
	isRight := func(check consul.StaticCheck) bool { return check.CheckID == own.CheckID && check.Status == own.Status }
	if !slices.ContainsFunc(checks, isRight) {
		operations = append(operations, consul.SetCheck(own))
	}
	for _, check := range checks {
		if check.CheckID != own.CheckID && len(operations) < consul.MaxOperations {
			operations = append(operations, consul.DeleteCheck(check))
		}
	}
	return operations
}

// firstBatch gives as many of the changes as one transaction takes, and their operations.
func firstBatch(changes []change) (batch []change, operations []consul.Operation, err error) {
	size := 0
	for _, c := range changes {
		encoded, err := json.Marshal(c.operations)
		if err != nil {
			return nil, nil, fmt.Errorf("encoding a transaction: %w", err)
		}
		size += len(encoded)
		// Half of the limit leaves room for the larger form in which Consul's servers store it.
		if len(batch) > 0 && (len(operations)+len(c.operations) > consul.MaxOperations || size > consul.MaxTransactionBytes/2) {
			break
		}
		batch = append(batch, c)
		operations = append(operations, c.operations...)
	}
	return batch, operations, nil
}

// changeAt finds the change that has a transaction's operation. An index that is out of range gives the nearest.
func changeAt(batch []change, operation int) change {
	for _, c := range batch {
		operation -= len(c.operations)
		if operation < 0 {
			return c
		}
	}
	return batch[len(batch)-1]
}
