package registrar

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/plan"
)

var (
	owner = registered.Owner{Cluster: "here", Registrar: "ours"}
	shop  = plan.Claim{NamespacedName: types.NamespacedName{Namespace: "team", Name: "shop"}, Service: "shop", Port: 80, PodSelector: map[string]string{"app": "shop"}}
)

func pod(n int, state clusterview.PodState) *clusterview.Summary {
	name := fmt.Sprint("pod-", n)
	return &clusterview.Summary{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: shop.PodSelector},
		Pod:        &clusterview.Pod{Addresses: []string{fmt.Sprintf("10.0.%d.%d", n/200, n%200)}, Hostname: name, State: state},
	}
}

func viewOf(claim plan.Claim, pods ...*clusterview.Summary) view {
	return view{plan: &plan.Plan{Claims: []plan.Claim{claim}}, pods: map[string][]*clusterview.Summary{claim.Namespace: pods}}
}

// written gives the node as a registrar leaves it.
func written(by registered.Owner, cluster view) (content consul.NodeContent) {
	for _, i := range want(by, cluster, nil).instances {
		content.Services = append(content.Services, i.Registration)
		content.Checks = append(content.Checks, i.check("node"))
	}
	return content
}

func describe(changes []change) string {
	var steps []string
	for _, c := range changes {
		id, _ := registered.Parse(c.id)
		step := id.Pod
		for _, operation := range c.operations {
			if operation.Service != nil {
				step += " " + operation.Service.Verb
			} else {
				step += " " + string(operation.Check.Check.Status)
			}
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, ", ")
}

func TestChanges(t *testing.T) {
	const (
		ready   = clusterview.PodReady
		unready = clusterview.PodUnready
		gone    = clusterview.PodGone
	)
	before := viewOf(shop, pod(1, ready), pod(2, ready))
	tagged := shop
	tagged.Tags = []string{"v2"}
	gateway := shop
	gateway.Gateway = "lb.example"
	for _, test := range []struct {
		name    string
		writer  registered.Owner
		cluster view
		others  []events.Instance
		want    string
	}{
		{"at rest", owner, before, nil, ""},
		{"new before old", owner, viewOf(shop, pod(1, gone), pod(2, unready), pod(3, ready)), nil, "pod-3 set passing, pod-1 delete, pod-2 critical"},
		{"a new tag", owner, viewOf(tagged, pod(1, ready), pod(2, ready)), nil, "pod-1 set passing, pod-2 set passing"},
		{"to a gateway", owner, viewOf(gateway, pod(1, unready), pod(2, ready)), nil, " set passing, pod-1 delete, pod-2 delete"},
		{"a pod registers itself", owner, before, []events.Instance{{Address: "pod-2"}}, "pod-2 delete"},
		{"the claim has gone", owner, view{plan: &plan.Plan{}}, nil, "pod-1 delete, pod-2 delete"},
		{"the claim is held", owner, view{plan: &plan.Plan{Held: []types.NamespacedName{shop.NamespacedName}}}, nil, ""},
		{"the pods aren't listed yet", owner, view{plan: before.plan}, nil, ""},
		{"another cluster's", registered.Owner{Cluster: "there", Registrar: "ours"}, view{plan: &plan.Plan{}}, nil, ""},
		{"another registrar's", registered.Owner{Cluster: "here", Registrar: "theirs"}, view{plan: &plan.Plan{}}, nil, ""},
	} {
		w := want(owner, test.cluster, map[string][]events.Instance{"shop": test.others})
		if got := describe(changesFor(owner, "node", written(test.writer, before), w)); got != test.want {
			t.Errorf("%s: the changes are %q, want %q", test.name, got, test.want)
		}
	}
}

func TestBatchesFitATransaction(t *testing.T) {
	big := shop
	big.Meta = map[string]string{"text": strings.Repeat("x", 30<<10)}
	var pods []*clusterview.Summary
	for n := range 1000 {
		pods = append(pods, pod(n, clusterview.PodReady))
	}
	for wantBatches, claim := range map[int]plan.Claim{32: shop, 125: big} {
		changes := changesFor(owner, "node", consul.NodeContent{}, want(owner, viewOf(claim, pods...), nil))
		batches := 0
		for ; len(changes) > 0; batches++ {
			batch, operations, err := firstBatch(changes)
			body, encodingErr := json.Marshal(operations)
			if err != nil || encodingErr != nil || len(operations) > consul.MaxOperations || len(body) > consul.MaxTransactionBytes {
				t.Fatalf("a batch has %d operations and %d bytes (%v, %v)", len(operations), len(body), err, encodingErr)
			}
			if got := changeAt(batch, 3); got.id != batch[1].id {
				t.Fatalf("the fourth operation is taken for one of %s", got.id)
			}
			changes = changes[len(batch):]
		}
		if batches != wantBatches {
			t.Errorf("1,000 pods take %d transactions, want %d", batches, wantBatches)
		}
	}
}
