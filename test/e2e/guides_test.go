package e2e

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/guide"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// TestGuides types the guides' commands, and checks their output and what sidecars get. TestAmbient has the
// guide for ambient mode, and test/cluster those to installing and upgrading.
func TestGuides(t *testing.T) {
	t.Parallel()
	s := ownStack(t, stack.Options{StandIn: true})
	type part struct {
		name   string
		follow func(*fixture)
	}
	run := func(t *testing.T, p part) {
		f := prepare(t, setup{stack: s, consul: consul.Options{TLS: true, ACL: p.name == "ProductionConsul" || p.name == "VMsToPods"}, consulNames: true, sidecar: xds.Options{Listeners: true, Region: "dc1"}})
		f.hostDomain = "consul"
		// The guides use the same hosts, so each has a mesh of its own.
		p.follow(f.behind(f.launchIstiod("")))
	}
	t.Run("Alone", func(t *testing.T) {
		for _, p := range []part{
			{"TryIt", followTryIt}, {"RollOut", followRollOut}, {"Teams", followTeams}, {"VMsToPods", followVMsToPods},
			{"Database", followDatabase}, {"Datacenters", followDatacenters}, {"Subscribe", followSubscribe}, {"Output", followOutput},
			{"Incident", followIncident}, {"Troubleshoot", followTroubleshoot}, {"Migrate", followMigrate},
			{"ProductionConsul", followProductionConsul},
		} {
			t.Run(p.name, func(t *testing.T) {
				t.Parallel()
				run(t, p)
			})
		}
	})
	// These change every bridge in the cluster.
	for _, p := range []part{{"Monitor", followMonitor}, {"Secure", followSecure}} {
		t.Run(p.name, func(t *testing.T) { run(t, p) })
	}
}

// saveAccess makes the Secret of the install guide. A Consul with no ACLs takes any token.
func (f *fixture) saveAccess() {
	f.t.Helper()
	f.setSecretEntries("consul", map[string]string{"token": cmp.Or(f.Token, "any"), "ca.crt": string(f.Consul.CA.Cert)})
}

// rollOut leaves the bridge and the files that the other guides start from, with a short resync.
func (f *fixture) rollOut(instances ...consul.Instance) *guide.Guide {
	f.t.Helper()
	f.saveAccess()
	f.register(instances...)
	return f.newTerminal().RollOut()
}

func (f *fixture) waitNoHost(host string) {
	f.t.Helper()
	_, err := f.sidecar.WaitUntil(f.ctx(), xds.LacksHost(host))
	f.must(err)
}

// onVM is an instance with the names that the guides show.
func onVM(service string, n int) consul.Instance {
	i := instance(service, n)
	i.ID, i.Node = fmt.Sprint(service, "-", n), fmt.Sprint("vm-", n)
	return i
}

func followTryIt(f *fixture) {
	f.register(onVM("web", 1), onVM("web", 2), onVM("web", 3).WithStatus(api.HealthCritical), taggedInstance("db", 4, 5432, "primary"), taggedInstance("job", 5, 24817))
	// The reader's Ctrl-C.
	f.openGuide("try-it", "kn source consul watch", "timeout 5 kn source consul watch").Follow("2.", "3.", "4.")
}

func followRollOut(f *fixture) {
	staging, other := f.addTeam("staging"), f.addTeam("other")
	g := f.openGuide("roll-out", append([]string{"staging", staging.Namespace}, guide.ShortResync...)...)
	web, db := instance("web", 1), instance("db", 2)
	f.saveAccess()
	f.register(web, db)
	wantHidden := func(from team, services ...string) {
		f.t.Helper()
		for _, service := range services {
			if from.sidecar.View().HasHost(f.host(service)) {
				f.t.Errorf("%s sees %s before its turn", from.Namespace, service)
			}
		}
	}

	g.Follow("1.", "2.")
	f.waitEachRouted([]consul.Instance{web, db})
	wantHidden(staging, "web", "db")
	g.Follow("4.")
	staging.waitEachRouted([]consul.Instance{web, db})
	wantHidden(other, "web", "db")
	g.Follow("5.")
	other.waitEndpoints("web", web)
	wantHidden(other, "db")
	g.Edit("sink.yaml", "spec: {exportTo: null, services: null}")
	g.Follow("6.")
	other.waitEndpoints("db", db)
	g.Follow("Go back")
	other.waitNoHost(f.host("web"))
	staging.waitNoHost(f.host("db"))
}

func (f *fixture) addShop() (shop team, renames []string) {
	shop = f.addTeam("shop")
	return shop, []string{"-n shop", "-n " + shop.Namespace, "namespace: shop", "namespace: " + shop.Namespace}
}

func followTeams(f *fixture) {
	shop, renames := f.addShop()
	bridge := f.rollOut(instancesOf("shop", 2)...)
	shop.bind("developer", "edit")
	shop.waitMay(true, "developer", "create", "sinks.knative.dev serviceclaims")
	g := bridge.Open("teams", append(renames, "-f claim.yaml", "-f claim.yaml --as developer", "explain shop", "explain shop --as developer", "consul status", "consul status --as developer")...)
	g.Follow("2.", "3.")
	shop.waitHome("shop", f)
	f.waitEndpoints("shop", instancesOf("shop", 2)...)
	g.Follow("Go back")
	f.waitHome("shop", shop.fixture)
	f.waitEndpoints("shop", instancesOf("shop", 2)...)
}

func followVMsToPods(f *fixture) {
	shop, renames := f.addShop()
	host, vms := f.host("shop"), instancesOf("shop", 2)
	bridge := f.rollOut(vms...)
	f.delegate("shop", shop)
	g := bridge.Open("vms-to-pods", renames...)
	registrar := bridge.Open("register-pods")
	registrar.Follow("1.", "2.")

	g.Follow("1.", "2.")
	f.waitCluster(host, 8080, "vms", endpoints(vms)...)
	pod := shop.startPod() + ":8080"
	g.Follow("3.")
	f.waitPluginSays("status", 0, `^mixed +1 +shop$`)
	f.waitCluster(host, 8080, "pods", pod)
	f.waitCluster(host, 8080, "vms", endpoints(vms)...)
	g.Follow("4.")
	f.waitSplit(host, 8080, "vms 90", "pods 10")
	g.Follow("Go back")
	f.waitSplit(host, 8080, "vms 100")
	g.Follow("5.")
	f.deregister(vms...)
	f.waitInConsul("shop", pod+" passing")
	g.Follow("6.")
	f.waitCluster(host, 8080, "", pod)
	registrar.Follow("Go back")
	f.waitInConsul("shop")
}

func followDatabase(f *fixture) {
	member := func(n int, role string) consul.Instance {
		i := taggedInstance("postgres", n, 5432, role)
		i.ID = fmt.Sprint("pg-", n)
		return i
	}
	bridge := f.rollOut(member(1, "primary"), member(2, "replica"))
	g, primary := bridge.Open("database"), f.host("primary.postgres")
	g.Follow("1.", "2.")
	f.waitCluster(primary, 5432, "", "192.0.2.1:5432")
	f.waitCluster(primary, 8008, "", "192.0.2.1:8008")
	address := f.serviceEntryOf(primary).Spec.Addresses

	f.register(member(1, "replica"))
	f.waitHost(primary)
	f.register(member(2, "primary"))
	g.Follow("3.")
	f.waitCluster(primary, 5432, "", "192.0.2.2:5432")
	if after := f.serviceEntryOf(primary).Spec.Addresses; !slices.Equal(after, address) {
		f.t.Errorf("the virtual IP has changed from %v to %v", address, after)
	}

	f.patch(f.Sink(), "spec: {services: null}")
	f.waitNoHost(primary)
}

func followDatacenters(f *fixture) {
	near, far := instance("web", 1), instance("web", 2)
	f.must(f.startConsul(consul.Options{Datacenter: "dc2", JoinWAN: f.Consul}).Register(f.ctx(), far))
	bridge := f.rollOut(near)
	g := bridge.Open("datacenters", guide.ShortResync...)
	waitPreferred := func(want ...consul.Instance) {
		f.t.Helper()
		f.eventually(func(context.Context) error {
			all := f.sidecar.View().Endpoints(f.host("web"), 8080, "")
			preferred := slices.DeleteFunc(slices.Clone(all), func(e xds.Endpoint) bool { return e.Priority > 0 })
			if len(all) != 2 || !slices.Equal(xds.AddressesOf(preferred), endpoints(want)) {
				return fmt.Errorf("the host has %+v, want both datacenters with %v preferred", all, endpoints(want))
			}
			return nil
		})
	}

	g.Follow("1.", "2.")
	f.waitEndpoints("web", near)
	f.waitHost("web.service.dc2.consul", far.Endpoint())
	g.Follow("3.", "4.")
	waitPreferred(near)

	f.t.Log("The rule prefers its datacenter even where the caller's region is the other.")
	f.patch(f.ref("destinationrule", "web"),
		`spec: {trafficPolicy: {loadBalancer: {localityLbSetting: {failoverPriority: ["consul.knative.dev/datacenter=dc2"]}}}}`)
	waitPreferred(far)

	g.Edit("sink.yaml", "spec: {sources: [{name: consul}]}")
	g.Follow("Go back")
	f.waitEndpoints("web", near)
	f.waitNoHost("web.service.dc2.consul")
}

func followSubscribe(f *fixture) {
	web := instance("web", 1)
	bridge := f.rollOut(web)
	f.waitEndpoints("web", web)
	onCall, url := f.exposeRecorder("on-call")
	g := bridge.Open("subscribe", "http://on-call.tools.svc.cluster.local", url)
	waitShown := func(heading string) {
		f.t.Helper()
		headers := strings.Split(strings.TrimSpace(g.Shown(heading)), "\n")
		f.waitEventAt(onCall, func(e recorder.Event) bool {
			return !slices.ContainsFunc(headers, func(header string) bool {
				name, value, _ := strings.Cut(header, ": ")
				return e.Header.Get(name) != value
			})
		})
	}

	g.Follow("1.")
	f.register(web.WithStatus(api.HealthCritical))
	waitShown("2.")
	g.Follow("3.", "4.")
	waitShown("4.")
	g.Follow("Go back")
	if keys, err := f.stack.Kubectl(f.ctx(), "get", "-n", f.Namespace, "consulsource/consul", "-o", "jsonpath={.spec.keys}"); err != nil || keys != "" {
		f.t.Errorf("the source still watches the keys %s (%v)", keys, err)
	}
}

func followOutput(f *fixture) {
	web := instance("web", 1)
	bridge := f.rollOut(web)
	f.waitEndpoints("web", web)
	g := bridge.Open("output")
	g.Follow("2.", "3.")
	if shown, _, _ := strings.Cut(g.Shown("4."), ".svc"); !strings.HasSuffix(shown, "xds://istiosink-istio."+f.Namespace) {
		f.t.Errorf("the mesh config has another address than the status: %s", shown)
	}
	served := f.behind(f.launchIstiod(f.configSources()))
	served.waitEndpoints("web", web)
	g.Follow("4.", "5.")
	f.waitNoHost(f.host("web"))
	served.changeFlows("a change with no objects", time.Now())

	back := g.Steps("Go back")
	g.Take(back[0])
	f.waitEndpoints("web", web)
	served.istiod.Stop()
	g.Take(back[1])
	f.waitNoSnapshot()
}

func followIncident(f *fixture) {
	web, db, jobs := onVM("web", 1), onVM("db", 2), oneEach("job", 10)
	bridge := f.rollOut(append(jobs, web, db)...)
	f.waitEachRouted(append(jobs, web, db))
	// The local stack has no kubelet to serve logs.
	g := bridge.Open("incident",
		"kubectl -n consul-mesh logs -l consul.knative.dev/workload=istiosink-istio --tail=-1", "cat "+f.logsByLabel("consul.knative.dev/workload=istiosink-istio"))

	g.Follow("Check the whole mesh")
	f.register(web.WithStatus(api.HealthCritical))
	g.Follow("Find out why", "Pause")
	f.register(web)
	g.Follow("See what is waiting")
	f.waitEndpoints("web")
	g.Follow("Resume")
	f.waitEndpoints("web", web)

	g.Follow("Send callers back")
	f.waitNoHost(f.host("web"))
	g.Follow("Bring the hosts back")
	f.waitEachRouted(append(jobs, web, db))

	f.deregister(jobs...)
	g.Follow("Release")
	for _, job := range jobs {
		f.waitEndpoints(job.Service)
	}
}

// logsByLabel gives the log files of the pods that have a label, with spaces between them.
func (f *fixture) logsByLabel(label string) string {
	f.t.Helper()
	found, err := f.stack.Pods.List(f.ctx(), f.Namespace, label)
	if err != nil || len(found) == 0 {
		f.t.Fatalf("no pod has the label %s (%v)", label, err)
	}
	var files []string
	for _, pod := range found {
		files = append(files, filepath.Join(pod.Dir, "log"))
	}
	return strings.Join(files, " ")
}

func followTroubleshoot(f *fixture) {
	bridge := f.rollOut(onVM("web", 1))
	g := bridge.Open("troubleshoot")
	g.Follow("Follow one", "No caller")
	f.delete(f.Source())
	g.Follow("Start with")
}

func followMigrate(f *fixture) {
	web := instance("web", 1)
	bridge := f.rollOut(web)
	f.apply(`{apiVersion: networking.istio.io/v1, kind: ServiceEntry, metadata: {name: left, labels: {manager: Aeraki, registry: consul}}, spec: {hosts: [left]}}`)
	bridge.Open("migrate").Follow("From consul2istio")
	f.waitCluster("web", 80, "", web.Endpoint())
	f.waitObjectCount("serviceentry", 2)
}

func followProductionConsul(f *fixture) {
	web := instance("web", 1)
	bridge := f.rollOut(web)
	install := bridge.Borrow("install")
	install.Take(install.Steps("Create a token")[0])
	_, err := bridge.Run(f.ctx(), "consul acl policy create -name eventing-consul -rules @policy.hcl")
	f.must(err)
	// Only the guide's own binding rule admits the adapter.
	f.allowLoginFrom("another-namespace")
	g := bridge.Open("production-consul", "my-cluster", consul.AuthMethod,
		"https://consul-2.example:8501", f.Consul.URL()+"/second", "https://consul-3.example:8501", f.Consul.URL()+"/third")

	g.Follow("Use several addresses")
	g.Edit("source.yaml", "spec: {consul: {token: null}}")
	g.Follow("Log in")
	f.waitLogins(1)
	f.must(f.token.Delete(f.ctx()))
	f.changeFlows("a change after the login", time.Now())
}

func followMonitor(f *fixture) {
	bridge := f.rollOut()
	g := bridge.Open("monitor")
	for _, step := range []struct{ heading, level string }{{"2.", "debug"}, {"Go back", "info"}} {
		g.Follow(step.heading)
		f.eventually(func(ctx context.Context) error {
			config, err := f.stack.Kubectl(ctx, "get", "-n", f.Namespace, "deployment/istiosink-istio", "-o", `jsonpath={..env[?(@.name=="K_LOGGING_CONFIG")].value}`)
			if err == nil && !strings.Contains(config, `"loglevel.sink":"`+step.level) {
				err = fmt.Errorf("the sink's logging is %s, want the level %s", config, step.level)
			}
			return err
		})
	}
}

// followSecure plays Knative's part. TestKnativeSecureGuide has the real one.
func followSecure(f *fixture) {
	f.must(f.stack.ApplyYAML(f.ctx(), "", eventPolicyKind))
	f.must(f.stack.ApplyNamespace(f.ctx(), knativeFeatures.Namespace))
	f.must(f.stack.ApplyYAML(f.ctx(), knativeFeatures.Namespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: config-features}}"))
	bridge := f.rollOut()
	g := bridge.Open("secure")
	g.Follow("2.")
	policy := g.Steps("3.")
	g.Take(policy[0])
	g.Take(policy[1])
	f.resolvePolicy("consul-to-istio", "system:serviceaccount:"+f.Namespace+":trigger")
	g.Take(policy[2])
	g.Follow("Go back")
	f.waitAddresses("http of http", "")
}
