package pipeline

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const delegating = "delegations: [{namespace: blue, services: ['w*']}, {namespace: green, services: [web, db]}]"

func (f *fixture) newClaim(namespace, spec string) *sinks.ServiceClaim {
	f.now = f.now.Add(time.Second)
	claim := &sinks.ServiceClaim{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: "claim", UID: types.UID(f.nextVersion()), Generation: 1, CreationTimestamp: metav1.NewTime(f.now),
	}}
	parseInto(f, spec, &claim.Spec)
	return claim
}

func (f *fixture) claim(claims ...*sinks.ServiceClaim) {
	f.claims = claims
	f.SetClaims(claims, f.unread, output.Stored{})
}

func TestAMoveTakesFiveSteps(t *testing.T) {
	f := startWith(t, delegating)
	f.register("east", "web", "")
	f.settle()
	const steps = "create WorkloadEntry mesh/east | create ServiceEntry mesh/east | update ServiceEntry mesh/east | delete ServiceEntry mesh/east | delete WorkloadEntry mesh/east"
	for _, claims := range [][]*sinks.ServiceClaim{{f.newClaim("blue", "service: Web")}, {f.newClaim("green", "service: web")}, nil} {
		f.claim(claims...)
		if wrote := f.settleFully(); wrote != steps {
			t.Errorf("wrote %q, want %q", wrote, steps)
		}
	}
	if f.Uses("blue") || f.Uses("green") {
		t.Error("a namespace is still in use")
	}
}

func TestNoHostIsEverWithoutEndpoints(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		spec := delegating + ", hosts: {aliases: ['{name}']}, endpoints: " + []string{"WorkloadEntries", "Inline"}[random.IntN(2)]
		f := startWith(t, spec)
		// Its addresses are not those of their hashes, so that only memory can keep them.
		f.register("east", "web", "")
		f.settle()
		for _, host := range f.hostsInCluster() {
			host.Spec.Addresses = []string{fmt.Sprint("241.0.0.", len(host.Spec.Hosts[0]))}
		}
		f.start(f.sinkWith(spec))
		f.afterWrite = func() {
			names := map[string]bool{}
			for name, host := range f.hostsInCluster() {
				if names[host.Spec.Hosts[0]] = true; len(f.endpointsOf(host)) == 0 || host.Spec.Addresses[0] != fmt.Sprint("241.0.0.", len(host.Spec.Hosts[0])) {
					t.Fatalf("seed %d: %s has the endpoints %v and the address %v", seed, name, f.endpointsOf(host), host.Spec.Addresses)
				}
			}
			if len(names) != 2 {
				t.Fatalf("seed %d: the hosts are %v", seed, names)
			}
		}
		home, instances := "mesh", []string{""}
		for range 30 {
			switch random.IntN(8) {
			case 0:
				home = teams[random.IntN(2)]
				f.claim(f.newClaim(home, []string{"service: web", "service: web, port: 80, exportTo: [.]"}[random.IntN(2)]))
			case 1:
				home = "mesh"
				f.claim()
			case 2:
				f.start(f.sinkWith(spec))
			case 3:
				instances = make([]string, 1+random.IntN(3))
				f.register("east", "web", instances...)
			default:
				f.settle()
			}
		}
		f.register("east", "web", instances...)
		f.expectHosts(home+" web", home+" web.service.consul")
		for key := range f.objects {
			if key.Namespace != home {
				t.Errorf("seed %d: %v is left behind", seed, key)
			}
		}
	}
}

func refuseEntriesIn(namespace string) func(kubernetes.Write) error {
	return func(write kubernetes.Write) error {
		if write.Key.Namespace == namespace && write.Key.Kind == output.WorkloadEntry {
			return apierrors.NewBadRequest("over the quota")
		}
		return nil
	}
}

func TestAMoveThatIsRefusedLeavesTheServiceFollowingConsul(t *testing.T) {
	f := startWith(t, delegating)
	f.register("east", "web", "")
	f.settle()
	f.refuse = refuseEntriesIn("blue")
	f.claim(f.newClaim("blue", "service: web, podSelector: {app: web}"))
	f.register("east", "web", "health: critical", "")
	f.expectHosts("mesh web.service.consul")
	if got := f.endpointsOf(f.hostsInCluster()["mesh web.service.consul"]); !slices.Equal(got, []string{"10.0.0.2"}) {
		t.Errorf("the endpoints are %v", got)
	}
	if status := f.scheduler.Status(); len(status.Problems) != 1 || !strings.Contains(status.Problems[0].Message, "blue/") || status.Failure.Reason != "" || !f.Summary("web").Moving {
		t.Errorf("the status is %+v, want a problem of this service alone", status)
	}
	f.register("east", "web", "health: critical")
	f.expectHosts("mesh web.service.consul")
	f.register("east", "web", "")
	f.refuse = nil
	f.settleFully()
	f.expectHosts("blue web.service.consul")
}

func TestWhichClaimsAreAdmitted(t *testing.T) {
	f := startWith(t, "")
	mapping, err := translate.NewMapping(f.sinkWith(delegating + ", services: [{name: db, podSelector: {app: db}}]"))
	if err != nil {
		t.Fatal(err)
	}
	want := map[*sinks.ServiceClaim]string{}
	var claims []*sinks.ServiceClaim
	for _, c := range [][3]string{
		{"blue", "service: db", translate.ReasonNotDelegated},
		{"red", "service: web", translate.ReasonNotDelegated},
		{"green", "service: '*'", translate.ReasonNotDelegated},
		{"green", "service: ' WEB ', podSelector: {app: web}", ""},
		{"blue", "service: web", translate.ReasonAlreadyClaimed},
		{"green", "service: db", translate.ReasonSinkHasPods},
		{"blue", "service: w1, podSelector: {app: web}", ""},
		{"blue", "service: w2, podSelector: {app: web, v: '2'}", translate.ReasonInvalidClaim},
	} {
		claims = append(claims, f.newClaim(c[0], c[1]))
		want[claims[len(claims)-1]] = c[2]
	}
	slices.Reverse(claims)
	_, refused := mapping.WithClaims(claims)
	for claim, reason := range want {
		if refused[claim].Reason != reason {
			t.Errorf("%s's claim of %q: %+v, want the reason %q", claim.Namespace, claim.Spec.Service, refused[claim], reason)
		}
	}
}

func TestAClaimKeepsTheSinksExportTo(t *testing.T) {
	f := startWith(t, delegating+", exportTo: [., blue]")
	f.register("east", "web", "")
	f.claim(f.newClaim("blue", "service: web"))
	f.settleFully()
	if got := f.hostsInCluster()["blue web.service.consul"].Spec.ExportTo; !slices.Equal(got, []string{".", "mesh"}) {
		t.Errorf("exportTo is %q", got)
	}
}

func TestWhatATeamWritesTakesNothingFromOthers(t *testing.T) {
	for name, forge := range map[string]func(theirs, own *istio.ServiceEntry){
		"its address": func(theirs, own *istio.ServiceEntry) { own.Spec.Addresses = theirs.Spec.Addresses },
		"its name":    func(theirs, own *istio.ServiceEntry) { own.Spec.Hosts = theirs.Spec.Hosts },
		"its service": func(theirs, own *istio.ServiceEntry) { own.Annotations[translate.AnnotationService] = "db" },
		"a new service": func(_, own *istio.ServiceEntry) {
			own.Annotations[translate.AnnotationService], own.Spec.Hosts = "bank", []string{"bank.service.consul"}
		},
	} {
		for _, victim := range []string{"mesh", "green"} {
			t.Run(name+" in "+victim, func(t *testing.T) {
				f := startWith(t, delegating)
				f.claim(f.newClaim("blue", "service: web"), f.newClaim(victim, "service: db"))
				f.register("east", "web", "")
				f.register("east", "db", "port: 5432")
				f.settleFully()
				theirs := f.hostsInCluster()[victim+" db.service.consul"]
				forge(theirs, f.hostsInCluster()["blue web.service.consul"])
				f.afterWrite = func() {
					for name, host := range f.hostsInCluster() {
						if host.Namespace != "blue" && host != theirs {
							t.Errorf("%s was written", name)
						}
					}
				}
				f.start(f.sinkWith(delegating))
				f.settleFully()
				for _, source := range []string{"east", "west"} {
					f.Apply(f.now, "mesh/"+source, events.Update{Sequence: events.SequenceAt(f.now), Listing: &events.Listing{Services: []string{"db", "web"}}}, output.Cause{})
				}
				f.register("east", "web", "")
				f.expectHosts("blue web.service.consul", victim+" db.service.consul")
			})
		}
	}
}

// Its objects are then in a namespace that isn't trusted with it.
func TestADelegationThatEndsWhileTheSinkIsDown(t *testing.T) {
	f := startWith(t, delegating)
	f.claim(f.newClaim("blue", "service: web, port: 80"))
	f.register("east", "web", "")
	f.settleFully()
	f.hostsInCluster()["blue web.service.consul"].Spec.Addresses = []string{"241.0.0.7"}
	f.start(f.sinkWith(""))
	if wrote := f.settleFully(); wrote != "" {
		t.Errorf("wrote %q before the service was heard of", wrote)
	}
	f.register("east", "web", "")
	f.expectHosts("mesh web.service.consul")
	if spec := &f.hostsInCluster()["mesh web.service.consul"].Spec; spec.Addresses[0] != "241.0.0.7" || spec.Ports[0].Number != 80 {
		t.Errorf("the host has lost its address or its port: %v", spec)
	}
}

func TestAPodSelectorChangesWithNoEmptyHost(t *testing.T) {
	f := startWith(t, delegating+", hosts: {datacenters: true}")
	f.claim(f.newClaim("blue", "service: web"))
	f.register("east", "web", "")
	f.settleFully()
	f.afterWrite = func() {
		for name, host := range f.hostsInCluster() {
			if len(f.endpointsOf(host)) == 0 {
				t.Fatalf("%s selects %v, and so nothing", name, host.Spec.WorkloadSelector.Labels)
			}
		}
	}
	for _, selector := range []string{"{app: wbe}", "{app: web}", "{app: web, tier: api}", "{app: web}", "{name: web}", "null"} {
		claim := f.newClaim("blue", "service: web, podSelector: "+selector)
		f.claim(claim)
		f.settleFully()
		host := translate.Host{Entry: f.hostsInCluster()["blue web.service.consul"]}
		if got := host.Entry.Spec.WorkloadSelector.Labels; host.SelectsPods() != (selector != "null") || host.SelectsPods() && fmt.Sprint(got) != fmt.Sprint(claim.Spec.PodSelector) {
			t.Errorf("for %s, the host selects %v", selector, got)
		}
		for _, object := range f.objects {
			if entry, ok := object.(*istio.WorkloadEntry); ok && entry.Spec.Labels["app"] != string(claim.Spec.PodSelector["app"]) {
				t.Errorf("for %s, the entry has the labels %v", selector, entry.Spec.Labels)
			}
		}
	}
}

func TestAClaimThatIsReplacedKeepsAHostOfPodsAlone(t *testing.T) {
	const spec = "service: web, podSelector: {app: web}"
	f := startWith(t, delegating+", removal: {gracePeriod: 0s}")
	f.claim(f.newClaim("blue", spec))
	f.register("east", "web", "meta: {protocol: grpc}")
	f.settleFully()
	f.register("east", "web")
	f.settleFully()
	f.claim()
	f.claim(f.newClaim("blue", spec))
	if wrote := f.settleFully(); wrote != "" {
		t.Errorf("wrote %q", wrote)
	}
}

func TestAClaimMakesNoHostUnderAnotherServices(t *testing.T) {
	f := startWith(t, delegating)
	f.register("east", "db", "")
	f.claim(f.newClaim("blue", "service: west.db, port: 80, podSelector: {app: web}"))
	if f.settleFully(); f.hostsInCluster()["blue west.db.service.consul"] != nil || len(f.hostsInCluster()) != 2 {
		t.Errorf("the hosts are %v", f.hostsInCluster())
	}
}

func TestAMoveThatIsHeldUpAcrossARestartStillDropsDeadInstances(t *testing.T) {
	f := startWith(t, delegating)
	f.claim(f.newClaim("blue", "service: web"))
	f.register("east", "web", "", "")
	f.settleFully()
	f.refuse = refuseEntriesIn("green")
	f.claim(f.newClaim("green", "service: web"))
	f.start(f.sinkWith(delegating))
	f.register("east", "web", "health: critical", "")
	f.expectHosts("blue web.service.consul")
	if got := f.endpointsOf(f.hostsInCluster()["blue web.service.consul"]); !slices.Equal(got, []string{"10.0.0.2"}) {
		t.Errorf("the endpoints are %v", got)
	}
}

func TestNothingLeavesANamespaceThatCannotBeRead(t *testing.T) {
	f := startWith(t, delegating)
	f.claim(f.newClaim("blue", "service: web, port: 80, podSelector: {app: web}"))
	f.settleFully()
	f.claims = nil
	f.unread = sets.New("blue")
	f.start(f.sinkWith(delegating))
	f.expectHosts("blue web.service.consul")
	f.unread = nil
	f.claim()
	f.expectHosts()
}

func TestAClaimStaysWithinWhatThePlatformAllows(t *testing.T) {
	const (
		gate    = "entryMetadata: {labels: {istio.io/use-waypoint: gate}}"
		theirs  = "entryMetadata: {labels: {istio.io/use-waypoint: own, istio.io/use-waypoint-namespace: far}}"
		without = "entryMetadata: {labels: {istio.io/use-waypoint: none}}"
	)
	for _, test := range []struct {
		sink, claim, ofNamespace string
		exportTo, waypoint       string
		isLimited                bool
	}{
		{sink: "", claim: "exportTo: [a]", exportTo: "a"},
		{sink: "exportTo: ['*']", claim: "exportTo: [.]", exportTo: "."},
		{sink: "exportTo: [., a]", claim: "", exportTo: "a mesh"},
		{sink: "exportTo: [a, Blue]", claim: "exportTo: [.]", exportTo: "."},
		{sink: "exportTo: [., a]", claim: "exportTo: ['*']", exportTo: "a mesh", isLimited: true},
		{sink: "exportTo: [., a]", claim: "exportTo: []", exportTo: "a mesh"},
		{sink: "services: [{name: web, exportTo: [a, b]}]", claim: "exportTo: [b, c]", exportTo: "b", isLimited: true},
		{sink: "exportTo: ['~']", claim: "exportTo: [.]", exportTo: "~", isLimited: true},
		{sink: "", claim: theirs, waypoint: "far/own"},
		{sink: without, claim: theirs, ofNamespace: "gate", waypoint: "far/own"},
		{sink: gate, claim: "", waypoint: "mesh/gate"},
		{sink: gate, claim: theirs, waypoint: "mesh/gate", isLimited: true},
		{sink: gate, claim: without, waypoint: "mesh/gate", isLimited: true},
		{sink: "", claim: without, ofNamespace: "gate", waypoint: "mesh/gate", isLimited: true},
		{sink: "exportTo: [a]", claim: theirs, exportTo: "a", waypoint: "far/none", isLimited: true},
		{sink: "exportTo: [far]", claim: theirs, exportTo: "far", waypoint: "far/own"},
	} {
		f := startWith(t, delegating+", "+test.sink)
		if test.ofNamespace != "" {
			f.SetCluster(&clusterview.View{Namespaces: map[string]clusterview.Namespace{"mesh": {Waypoint: "mesh", WaypointName: test.ofNamespace}}})
		}
		f.claim(f.newClaim("blue", "service: web, "+test.claim))
		f.register("east", "web", "")
		f.settle()
		host := f.hostsInCluster()["blue web.service.consul"]
		exportTo := strings.Join(host.Spec.ExportTo, " ")
		waypoint := path.Join(host.Labels["istio.io/use-waypoint-namespace"], host.Labels["istio.io/use-waypoint"])
		problems := f.Status(f.now).Problems
		if exportTo != test.exportTo || waypoint != test.waypoint || (len(problems) == 1 && problems[0].Reason == problem.ClaimLimited) != test.isLimited {
			t.Errorf("%+v: got the exportTo %q, the waypoint %q and the problems %v", test, exportTo, waypoint, problems)
		}
	}
}
