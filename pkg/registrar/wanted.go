package registrar

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/plan"
)

// wanted is what Consul should have of one registrar.
type wanted struct {
	// instances are by ID.
	instances map[string]instance
	// held are the claims whose instances stay as they are, since not all is known of them.
	held sets.Set[types.NamespacedName]
}

type instance struct {
	consul.Registration
	claim   types.NamespacedName
	isReady bool
	isPod   bool
}

// want gives an instance for each running pod that hasn't registered itself, or one for a claim's gateway. others has
// each service's instances that no registrar has written.
func want(owner registered.Owner, cluster view, others map[string][]events.Instance) wanted {
	w := wanted{instances: map[string]instance{}, held: sets.New(cluster.plan.Held...)}
	for _, claim := range cluster.plan.Claims {
		inNamespace, areKnown := cluster.pods[claim.Namespace]
		if !areKnown {
			w.held.Insert(claim.NamespacedName)
			continue
		}
		pods := clusterview.PodSelector{Labels: claim.PodSelector}.Among(inNamespace)
		id := registered.ID{Owner: owner, Claim: claim.NamespacedName}
		if claim.Gateway != "" {
			w.add(id, claim, claim.Gateway, slices.ContainsFunc(pods, isReady))
			continue
		}
		inConsul := selfRegistered(claim, pods, others[claim.Service])
		for _, pod := range pods {
			if pod.Pod.State != clusterview.PodGone && !inConsul.Has(pod.Pod) {
				id.Pod = pod.Name
				w.add(id, claim, pod.Pod.Addresses[0], isReady(pod))
			}
		}
	}
	return w
}

func isReady(pod *clusterview.Summary) bool { return pod.Pod.State == clusterview.PodReady }

func selfRegistered(claim plan.Claim, summaries []*clusterview.Summary, others []events.Instance) sets.Set[*clusterview.Pod] {
	if len(others) == 0 {
		return nil
	}
	var pods []*clusterview.Pod
	for _, summary := range summaries {
		pods = append(pods, summary.Pod)
	}
	index := clusterview.NewPodIndex(claim.Namespace, pods)
	found := sets.New[*clusterview.Pod]()
	for _, other := range others {
		found.Insert(index.At(cmp.Or(other.Address, other.Node.Address), other.Port == claim.Port))
	}
	return found
}

func (w wanted) add(id registered.ID, claim plan.Claim, address string, isReady bool) {
	w.instances[id.String()] = instance{
		Registration: consul.Registration{
			ID: id.String(), Service: claim.Service, Address: address, Port: claim.Port,
			Tags: claim.Tags, Meta: claim.Meta, Weights: events.Weights{Passing: 1, Warning: 1},
		},
		claim:   id.Claim,
		isReady: isReady,
		isPod:   id.Pod != "",
	}
}

func (w wanted) equal(other wanted) bool {
	isSame := func(a, b instance) bool { return a.isReady == b.isReady && a.Equal(b.Registration) }
	return w.held.Equal(other.held) && maps.EqualFunc(w.instances, other.instances, isSame)
}

func (i instance) check(node string) consul.StaticCheck {
	check := consul.StaticCheck{
		Node: node, CheckID: "service:" + i.ID, Name: "Ready in Kubernetes", ServiceID: i.ID, ServiceName: i.Service,
		Status: events.Critical, Output: "No pod at this address is Ready",
	}
	if i.isReady {
		check.Status = events.Passing
		check.Output = "A pod at this address is Ready"
	}
	return check
}
