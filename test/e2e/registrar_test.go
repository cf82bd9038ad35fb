package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func TestRegistrarFollowsPods(t *testing.T) {
	t.Parallel()
	f := start(t, setup{consul: consul.Options{ACL: true, TLS: true, DNS: true}, source: quickResync, sink: "spec: {includeKubernetes: true}"})
	shop := f.addTeam("shop")
	token, err := f.Consul.NewToken(f.ctx(), consul.RegistrarRules(stack.RegistrarNode, "shop"))
	f.must(err)
	f.must(f.Consul.LetAnyoneRead(f.ctx()))
	vm := instance("shop", 1)
	f.register(vm)
	f.delegate("shop", shop)
	claim := shop.claim("shop", "podSelector: {app: shop}, register: {tags: [v2], meta: {team: shop}}")
	shop.waitNotReady(claim, "NoRegistrar", "has no ConsulRegistrar")
	f.applyRegistrar(token.Secret)
	f.waitReady(f.Registrar(), claim)
	shop.waitPodCount(claim, 0, 0)

	t.Log("A pod passes only while it is Ready, on the port that callers dial.")
	onVM := vm.Endpoint() + " passing"
	shop.addPod("shop", 1, false)
	f.waitInConsul("shop", onVM, criticalPod(1))
	shop.setReady("shop", 1, true)
	f.waitInConsul("shop", onVM, passingPod(1))
	shop.waitPodCount(claim, 1, 1)
	if answer, err := f.Consul.Resolve(f.ctx(), "v2.shop.service.consul"); err != nil || !slices.Equal(answer.Addresses, []string{podAddress(1)}) {
		t.Errorf("Consul's DNS gives %+v for the claim's tag (%v)", answer, err)
	}
	if got := f.onRegistrarNode("shop").Meta; got["team"] != "shop" {
		t.Errorf("the Meta is %v", got)
	}

	t.Log("The mesh has the pod once, though it takes in what Kubernetes has registered.")
	shop.waitStatus(claim, func(s sinks.ServiceClaimStatus) bool { return s.RegisteredInstances == 2 && s.Instances == 1 })
	f.waitHost(f.host("shop"), vm.Endpoint(), podAddress(1)+":8080")

	t.Log("The pager is quiet when the VM retires, and fires when the last pod dies.")
	pager, url := f.exposeRecorder("on-call")
	f.apply(f.readSample("triggers/down-and-up.yaml"), fmt.Sprintf("{metadata: {labels: {eventing.knative.dev/broker: default}}, spec: {subscriber: {ref: null, uri: %q}}}", url))
	f.waitReady(f.ref("trigger", "down-and-up"))
	f.waitEventAt(f.recordAfterTriggerChange())
	f.deregister(vm)
	f.waitHost(f.host("shop"), podAddress(1)+":8080")
	shop.addPod("shop", 2, true)
	shop.deletePod("shop", 1, 600)
	f.waitInConsul("shop", passingPod(2))
	shop.waitPodCount(claim, 1, 1)
	f.waitListings(1)
	f.waitEmptyHosts()
	if paged := pager.Events(); len(paged) > 0 {
		t.Errorf("on-call was paged: %v", paged[0].Header)
	}
	f.waitPluginSays("status", 0, `^pods +1 +shop$`, `^ConsulRegistrar +pods +True`)
	f.wantExplained("shop", true, "ConsulRegistrar pods True", "RUNNING READY REGISTERED IN CONSUL 1 1 yes", "none (RegisteredPod)")
	shop.deletePod("shop", 2, 0)
	f.waitEventAt(pager, func(e recorder.Event) bool { return e.Header.Get("Ce-Health") == "critical" })
	shop.waitCondition(claim, kube.Condition{Type: "Ready", Status: "True", Reason: "NoEndpoints"})
	f.waitEmptyHosts(f.host("shop"))
	f.wantExplained("shop", false, "None of its pods is Ready")

	t.Log("A gateway passes while any pod is Ready.")
	f.patch(claim, `spec: {register: {address: " LB.example.com:8443 "}}`)
	f.waitInConsul("shop", "lb.example.com:8443 critical")
	shop.addPod("shop", 3, true)
	f.waitInConsul("shop", "lb.example.com:8443 passing")
	f.patch(claim, `spec: {register: {address: "192.0.2.300"}}`)
	shop.waitNotReady(claim, "InvalidSpec", "register.address")
	f.waitInConsul("shop", "lb.example.com:8443 passing")

	t.Log("The instances and the rights leave with the claim.")
	account := "system:serviceaccount:" + f.Namespace + ":consulregistrar-pods"
	shop.waitMay(true, account, "list", "pods")
	f.waitMay(false, account, "list", "pods")
	f.delete(claim)
	f.waitInConsul("shop")
	shop.waitMay(false, account, "list", "pods")
}

func (f *fixture) readSample(name string) string {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(tools.Root(), "config", "samples", name))
	f.must(err)
	return string(text)
}

// wantExplained repeats the plugin's explain until it prints these texts, whatever their spacing.
func (f *fixture) wantExplained(name string, isWell bool, texts ...string) {
	f.t.Helper()
	terminal := f.newTerminal()
	f.eventually(func(ctx context.Context) error {
		printed, err := terminal.Run(ctx, "kn source consul explain "+name+" -n "+f.Namespace)
		isMissing := func(text string) bool { return !strings.Contains(strings.Join(strings.Fields(printed), " "), text) }
		if (err == nil) != isWell || slices.ContainsFunc(texts, isMissing) {
			time.Sleep(time.Second) // Each try starts a big program.
			return errors.Join(fmt.Errorf("explain prints this, want %q:\n%s", texts, printed), err)
		}
		return nil
	})
}

// startRegistered has the service shop with one Ready pod, which is in Consul.
func startRegistered(t *testing.T, s setup) (f *fixture, shop team, claim kube.Ref) {
	t.Helper()
	f = start(t, s)
	shop = f.addTeam("shop")
	f.delegate(`"shop*"`, shop)
	f.applyRegistrar("")
	shop.addPod("shop", 1, true)
	claim = shop.claimPods("shop")
	f.waitInConsul("shop", passingPod(1))
	f.waitReady(claim)
	return f, shop, claim
}

func TestRegistrarRepairsItsOwnAndNothingElse(t *testing.T) {
	t.Parallel()
	f, _, _ := startRegistered(t, setup{})
	own := f.onRegistrarNode("shop")
	onNode := func(id, service string) consul.Instance {
		return consul.Instance{Node: stack.RegistrarNode, NodeAddress: "127.0.0.1", ID: id, Service: service, Address: "192.0.2.9", Port: 1}
	}
	parts := strings.Split(own.ID, "_")
	parts[1] = "0ther000"
	f.register(onNode("by-hand", "others"), onNode(strings.Join(parts, "_"), "others"))
	f.waitCondition(f.Registrar(), kube.Condition{Type: "Ready", Status: "True", Reason: "ClusterNameShared"})
	checkOthers := f.staysInConsul("others")

	edited := onNode(own.ID, "shop")
	extraCheck := &api.AgentCheck{CheckID: "extra", Name: "extra", ServiceID: own.ID, Status: api.HealthCritical}
	for name, edit := range map[string]func(){
		"another address and no Meta": func() { f.register(edited) },
		"another name":                func() { f.register(onNode(own.ID, "renamed")) },
		"a failing check":             func() { f.must(f.Consul.SetStatus(f.ctx(), edited, api.HealthCritical)) },
		"a deregistration":            func() { f.deregister(edited) },
		"a further check": func() {
			f.must(f.Consul.Put(f.ctx(), &api.CatalogRegistration{Node: stack.RegistrarNode, SkipNodeUpdate: true, Check: extraCheck}))
		},
	} {
		t.Log("It repairs", name)
		edit()
		f.waitInConsul("shop", passingPod(1))
	}
	checkOthers("the repairs")

	f.must(f.Consul.SetNodeStatus(f.ctx(), stack.RegistrarNode, api.HealthCritical))
	f.waitReason(f.Registrar(), "NodeFailing")
	for _, patch := range []string{"spec: {cluster: other}", "spec: {consul: {datacenter: dc2}}", "spec: {consul: {namespace: other}}"} {
		if err := f.stack.Patch(f.ctx(), f.Registrar(), patch); err == nil || !strings.Contains(err.Error(), "can't be changed") {
			t.Errorf("%s would strand the instances, and gives %v", patch, err)
		}
	}

	t.Log("It brings back its node, and all that a wiped Consul has lost.")
	f.must(f.Consul.RemoveNode(f.ctx(), stack.RegistrarNode))
	f.waitInConsul("shop", passingPod(1))
	f.must(f.Consul.Wipe(f.ctx()))
	f.waitInConsul("shop", passingPod(1))
}

func TestRegistrarRemovesNothingByAccident(t *testing.T) {
	t.Parallel()
	f, shop, claim := startRegistered(t, setup{})
	check := f.staysInConsul("shop")
	// A change of this service shows that the registrar is at work again, and so has had its chance to do harm.
	shop.addPod("shop-probe", 2, true)
	shop.claimPods("shop-probe")
	f.waitInConsul("shop-probe", passingPod(2))
	survives := func(what string) {
		t.Helper()
		shop.setReady("shop-probe", 2, false)
		f.waitInConsul("shop-probe", criticalPod(2))
		shop.setReady("shop-probe", 2, true)
		f.waitInConsul("shop-probe", passingPod(2))
		check(what)
	}

	f.crashPod(f.Registrar())
	survives("a crash")
	old := f.readyPod(f.Registrar())
	f.patch(f.Registrar(), "spec: {pods: {annotations: {upgraded: now}}}")
	f.waitExit(old)
	survives("a rollout")
	f.must(f.stack.Delete(f.ctx(), f.ref("configmap", "consulregistrar-pods")))
	survives("the loss of its plan")

	t.Log("A namespace that it can't read stays as it is.")
	binding := shop.ref("rolebinding", workload.Name("ConsulRegistrar", f.Namespace+".pods"))
	lock := fmt.Sprintf(noRegistrarGrants, shop.Namespace)
	f.must(f.stack.ApplyYAML(f.ctx(), "", lock))
	f.eventually(func(ctx context.Context) error {
		if _, err := f.stack.Kubectl(ctx, "create", "rolebinding", binding.Name+"-try", "-n", shop.Namespace, "--clusterrole", "eventing-consul-registrar-for-claims", "--user", "x", "--dry-run=server"); err == nil {
			return errors.New("the policy isn't in force yet")
		}
		return nil
	})
	f.delete(binding)
	f.crashPod(f.Registrar())
	f.waitCondition(f.Registrar(), kube.Condition{Type: "ClaimsRegistered", Reason: "NamespaceUnusable"})
	f.eventually(func(context.Context) error {
		if problems := readAs[registrars.ConsulRegistrar](f, f.Registrar()).Status.Problems; len(problems) != 2 {
			return fmt.Errorf("the problems are %v", problems)
		}
		return nil
	})
	shop.waitNotReady(claim, "NamespaceUnusable", "RoleBinding")
	f.must(f.stack.Delete(f.ctx(), kube.Ref{Kind: "validatingadmissionpolicybinding", Name: shop.Namespace}))
	survives("a partial view")

	f.patch(f.Sink(), "spec: {delegations: null, sources: [{name: consul}, {name: consul, namespace: "+f.Namespace+"}]}")
	f.waitNotReady(f.Registrar(), "InvalidSpec", "listed twice")
	survives("an invalid spec of the sink")
	f.delete(f.Sink())
	shop.waitNotReady(claim, "SinkNotFound", "")
	survives("the deletion of the sink")

	t.Log("Under Retain, a new registrar adopts the instances.")
	f.patch(f.Registrar(), "spec: {deletionPolicy: retain}")
	f.delete(f.Registrar())
	f.waitGone(f.ref("deployment", "consulregistrar-pods"))
	f.SinkPatches = append(f.SinkPatches, fmt.Sprintf("spec: {delegations: [{namespace: %s, services: ['shop*']}]}", shop.Namespace))
	f.applyRegistrar("")
	f.waitConditionIs(f.Registrar(), "Registering", "True")
	check("a start with no sink")
	f.applyBridge()
	survives("a new registrar")
}

// noRegistrarGrants keeps the controller from binding a registrar in a namespace.
const noRegistrarGrants = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], resources: [rolebindings], operations: [CREATE]}]
  validations: [{expression: "!object.roleRef.name.contains('registrar')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`

func TestRegistrarOutlastsTheAPIServer(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f, shop, _ := startRegistered(t, setup{stack: ownStack(t, stack.Options{StandIn: true})})
	check := f.staysInConsul("shop")
	registrar := f.readyPod(f.Registrar())
	f.stack.StopAPIServer()
	time.Sleep(lease.Duration + 5*time.Second)
	registrar.Process.Kill()
	f.must(f.stack.StartAPIServer(f.ctx()))
	shop.addPod("shop-probe", 2, true)
	shop.claimPods("shop-probe")
	f.waitInConsul("shop-probe", passingPod(2))
	check("an outage of the API server")
}

func TestDeletingARegistrarDeregisters(t *testing.T) {
	t.Parallel()
	f, shop, claim := startRegistered(t, setup{})
	deleteBy := func(cascade string) {
		t.Helper()
		_, err := f.stack.Kubectl(f.ctx(), "delete", "-n", f.Namespace, "consulregistrar/pods", "--cascade="+cascade, "--wait=false")
		f.must(err)
	}
	waitLeft := func() {
		t.Helper()
		f.waitGone(f.Registrar())
		if left, err := f.Consul.Health(f.ctx(), "shop"); err != nil || len(left) > 0 {
			t.Fatalf("the registrar has left %q (%v)", left, err)
		}
	}
	deleteBy("foreground")
	f.waitInConsul("shop")
	waitLeft()
	shop.waitNotReady(claim, "NoRegistrar", "")
	shop.waitMay(false, "system:serviceaccount:"+f.Namespace+":consulregistrar-pods", "list", "pods")

	t.Log("While Consul is down, the deletion waits, and says why.")
	f.applyRegistrar("")
	f.waitInConsul("shop", passingPod(1))
	f.Consul.Stop()
	shop.waitNotReady(claim, "ConsulUnreachable", "ConsulRegistrar")
	deleteBy("background")
	shop.waitNotReady(claim, "NoRegistrar", "")
	f.waitNotReady(f.Registrar(), "ConsulUnreachable", "")
	f.must(f.Consul.Restart(f.ctx()))
	waitLeft()
}

func TestRegistrarNamesTheCause(t *testing.T) {
	t.Parallel()
	f := start(t, setup{consul: consul.Options{ACL: true}})
	shop := f.addTeam("shop")
	f.delegate("shop, cart", shop)
	shop.addPod("shop", 1, true)
	shop.addPod("cart", 2, true)
	shop.addPod("bank", 3, true)
	claim := shop.claimPods("shop")
	cart := shop.claimPods("cart")
	bothSay := func(reason, cause string) {
		t.Helper()
		f.waitNotReady(f.Registrar(), reason, cause)
		shop.waitNotReady(claim, reason, cause)
	}
	f.applyRegistrar("not-a-token")
	bothSay("TokenRejected", "ACL not found")
	t.Log("One that has never worked has nothing to wait for when it is deleted.")
	f.delete(f.Registrar())
	f.applyRegistrar("not-a-token")
	bothSay("TokenRejected", "ACL not found")
	token, err := f.Consul.NewToken(f.ctx(), consul.ReadCatalog)
	f.must(err)
	f.applyRegistrar(token.Secret)
	bothSay("PermissionDenied", `node:write for the node "k8s-east"`)

	t.Log("A service that the token may not write holds up no other.")
	f.must(token.SetRules(f.ctx(), consul.RegistrarRules(stack.RegistrarNode, "shop")))
	shop.waitNotReady(cart, "PermissionDenied", `service:write for the service "cart"`)
	f.waitCondition(f.Registrar(), kube.Condition{Type: "Ready", Status: "True", Reason: "PermissionDenied", Message: "cart"})
	f.waitInConsul("shop", passingPod(1))
	f.waitReady(claim)

	f.must(token.SetRules(f.ctx(), strings.Replace(consul.RegistrarRules(stack.RegistrarNode, ""), consul.ReadNodes, "", 1)))
	f.waitInConsul("cart", passingPod(2))
	f.waitReason(f.Registrar(), "NodesHidden")

	t.Log("A team registers only what is delegated to it, whatever its claim's status says.")
	bank := shop.claimPods("bank")
	shop.waitNotReady(bank, "NotDelegated", "")
	_, err = f.stack.Kubectl(f.ctx(), "patch", "-n", shop.Namespace, "serviceclaim/bank", "--subresource=status", "--type=merge",
		"-p", `{"status": {"conditions": [{"type": "Accepted", "status": "True"}]}}`)
	f.must(err)
	shop.waitNotReady(bank, "NotDelegated", "")
	f.waitInConsul("bank")
	f.delegate("shop", shop)
	f.waitInConsul("cart")

	f.must(f.Consul.Put(f.ctx(), &api.CatalogRegistration{
		Node: stack.RegistrarNode, SkipNodeUpdate: true, Check: &api.AgentCheck{CheckID: "serfHealth", Name: "Serf", Status: api.HealthPassing},
	}))
	bothSay("NodeTaken", "has a Consul agent")
}

func TestAPodThatRegistersItselfCountsOnce(t *testing.T) {
	t.Parallel()
	f := start(t, setup{sink: "spec: {hosts: {tags: [primary]}}"})
	shop := f.addTeam("shop")
	host := f.host("shop")
	vm := instance("shop", 1)
	byAddress := consul.Instance{Service: "shop", Address: podAddress(1), Port: 8080}
	byHostname := consul.Instance{Service: "shop", Address: podName("shop", 2), NodeAddress: "192.0.2.2", Port: 8080, Tags: []string{"primary"}}
	f.register(vm, byAddress)
	f.delegate("shop", shop)
	f.applyRegistrar("")
	shop.apply(fmt.Sprintf("{apiVersion: networking.istio.io/v1, kind: DestinationRule, metadata: {name: shop}, spec: {host: %s, subsets: [{name: vms, labels: {consul.knative.dev/datacenter: dc1}}]}}", host))
	shop.addPod("shop", 1, true)
	shop.addPod("shop", 2, true)
	claim := shop.claim("shop", "podSelector: {app: shop}, register: {}")
	f.waitInConsul("shop", vm.Endpoint()+" passing", passingPod(1), passingPod(2))
	f.register(byHostname)
	f.waitInConsul("shop", vm.Endpoint()+" passing", passingPod(1), byHostname.Endpoint()+" passing")
	shop.waitHost(f.host("primary.shop"), podAddress(2)+":8080")
	shop.waitHost(host, vm.Endpoint(), podAddress(1)+":8080", podAddress(2)+":8080")
	shop.waitCluster(host, 8080, "vms", vm.Endpoint())
	shop.waitPodCount(claim, 2, 2)

	t.Log("One that isn't Ready or has been killed gets no traffic, though Consul says that it passes.")
	shop.setReady("shop", 2, false)
	shop.deletePod("shop", 1, 0)
	shop.waitPodCount(claim, 1, 0)
	shop.waitHost(host, vm.Endpoint())
	shop.waitHost(f.host("primary.shop"))
	f.waitEmptyHosts(f.host("primary.shop"))
}

func TestDelegationByTagOrMeta(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{source: quickResync})
	shop := f.addTeam("shop")
	f.SinkPatches = append(f.SinkPatches, fmt.Sprintf("spec: {delegations: [{namespace: %s, match: {meta: {team: shop}}}]}", shop.Namespace))
	f.applyBridge()
	f.applyRegistrar("")
	marked := taggedInstance("shop", 1, 8080, "team=Shop")
	f.register(marked, instance("bank", 2))
	shop.addPod("shop", 1, true)
	shop.addPod("bank", 2, true)
	claim := shop.claimPods("shop")
	bank := shop.claim("bank", "podSelector: {app: bank}, register: {meta: {team: shop}}")
	f.waitReady(claim)
	shop.waitNotReady(bank, "NotDelegated", "tags or Meta")
	f.waitInConsul("bank", "192.0.2.2:8080 passing")

	t.Log("The delegation follows the mark.")
	f.register(taggedInstance("bank", 2, 8080, "team=shop"))
	f.waitInConsul("bank", "192.0.2.2:8080 passing", passingPod(2))
	f.register(instance("bank", 2))
	f.waitInConsul("bank", "192.0.2.2:8080 passing")

	t.Log("It outlasts the VMs that had the mark, and the sink.")
	f.deregister(marked)
	f.waitHost(f.host("shop"), podAddress(1)+":8080")
	shop.waitHome("shop", f)
	check := f.staysInConsul("shop")
	shop.keepsSomeEndpoint("shop")
	f.delete(f.Sink())
	shop.waitNotReady(claim, "SinkNotFound", "")
	f.waitGone(f.ref("deployment", "istiosink-istio"))
	f.applyBridge()
	f.waitReady(claim)
	check("a new sink")
}
