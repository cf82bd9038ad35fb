package translate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

func TestNamesThatAreLeftToDNS(t *testing.T) {
	const synced = `meta: {external-source: kubernetes}`
	udp := list{problem.UDP}
	left := list{problem.LeftToDNS}
	checkRoutes(t, map[string]routeCase{
		"a UDP tag beside TCP":                   {before: list{``}, dc1: list{``, `port: 9000, tags: [UDP]`}, reasons: udp},
		"both tags":                              {dc1: list{`tags: [tcp, udp]`}, reasons: udp},
		"a UDP check":                            {dc1: list{`checkTypes: [udp]`}, reasons: udp},
		"a well-known port":                      {dc1: list{`port: 8125`}, reasons: udp},
		"a high one that all have":               {dc1: list{`port: 25826`, `port: 25826`}, reasons: udp},
		"a high one by chance":                   {spec: `port: 80`, dc1: list{`port: 25826`, `port: 24001`}, routes: list{"web:80 TCP 10.0.1.1:25826 10.0.1.2:24001"}},
		"a well-known name":                      {service: "statsd", dc1: list{`port: 24001`}, reasons: udp},
		"with its tags' names":                   {spec: `hosts: {tags: ["*"], aliases: ["old-{name}.service.consul"]}`, dc1: list{`port: 8125`, `tags: [admin]`}, reasons: udp},
		"but not an alias, which no DNS answers": {spec: `hosts: {aliases: ["{name}.corp"]}`, dc1: list{`tags: [udp]`, ``}, routes: list{"web.corp:8080 TCP 10.0.1.2:8080"}, reasons: udp},
		"a protocol for another port":            {spec: `services: [{name: web, extraPorts: [{port: 9102, protocol: HTTP}]}]`, dc1: list{`port: 8125`}, reasons: udp},
		"a protocol for all":                     {spec: `protocol: TCP`, dc1: list{`port: 8125`}, reasons: udp},
		"a protocol by name":                     {spec: `services: [{name: web, protocol: TCP}]`, dc1: list{`port: 8125`}, routes: list{"web:8125 TCP 10.0.1.1:8125"}},
		"only synced pods":                       {before: list{``}, dc1: list{synced}, reasons: left},
		"the last VM fails":                      {before: list{``}, dc1: list{`health: critical`, synced}, reasons: left},
		"the synced pods fail":                   {before: list{``}, dc1: list{`health: critical`, synced + `, health: critical`}, routes: list{"web:8080 TCP"}},
		"only one with no port":                  {before: list{``}, dc1: list{`port: 0`}, reasons: list{problem.InvalidPort}},
		"pods are behind the name":               {spec: `services: [{name: web, podSelector: {app: web}}]`, before: list{``}, dc1: list{synced}, routes: list{"web:8080 TCP"}},
		"only a tag's name": {
			spec: `hosts: {tags: [k8s]}`, dc1: list{``, `tags: [k8s], health: critical`, synced + `, tags: [k8s]`}, routes: list{"web:8080 TCP 10.0.1.1:8080"},
		},
	})
}

func runWeb(t *testing.T, cluster clusterview.View, spec string, instances ...string) outcome {
	t.Helper()
	return runIn(t, &cluster, spec, "web", outcome{}, catalog.Fixed{"web": {viewOf(t, 1, instances...)}})
}

func (o outcome) hostNames() (names list) {
	for _, host := range o.Hosts {
		names = append(names, host.Name())
	}
	return names
}

func TestAServiceKeepsItsName(t *testing.T) {
	cluster := clusterview.View{Services: map[string][]string{"web": {"shop"}}}
	const aliases = `hosts: {aliases: ["{name}", "{name}.shop", "{name}.shop.svc.cluster.local", "{name}.other"]}`
	got := runWeb(t, cluster, aliases, ``)
	same(t, "hosts", got.hostNames(), list{"web.service.consul", "web.other"})
	same(t, "reasons", got.reasons, list{problem.HostClaimed})
	same(t, "hosts that the Service's namespace doesn't see", runWeb(t, cluster, aliases+`, exportTo: [".", other]`, ``).hostNames(), list{"web.service.consul", "web", "web.other"})
	cluster.Mesh.HasAmbientPods = true
	same(t, "the same, in ambient mode", runWeb(t, cluster, aliases+`, exportTo: [other]`, ``).hostNames(), list{"web.service.consul", "web.other"})
}

func TestARegistrationJoinsNoServiceUnasked(t *testing.T) {
	const billing = `meta: {app: billing, version: v1}`
	for name, c := range map[string]struct {
		selector  map[string]string
		spec      string
		instances list
		forms     string
		app       string
	}{
		"it goes inline, with its labels":  {map[string]string{"app": "billing"}, ``, list{billing}, "lists 1; 0 objects", "billing"},
		"also for one that is down":        {map[string]string{"app": "billing"}, ``, list{``, billing + `, health: critical`}, "lists 1; 0 objects", ""},
		"another selector changes nothing": {map[string]string{"app": "billing", "tier": "a"}, ``, list{billing}, "selects; 1 objects", "billing"},
		"an object loses the label": {
			map[string]string{"app": "billing"}, ``, list{billing + `, port: 21001`, billing + `, address: 10.0.1.1, port: 21002`}, "selects; 2 objects", "",
		},
		"the Service asks by the bridge's label": {map[string]string{"app": "billing", "consul.knative.dev/datacenter": "dc1"}, ``, list{billing}, "selects; 1 objects", "billing"},
		"the user asks by podSelector":           {map[string]string{"app": "billing"}, `services: [{name: web, podSelector: {app: billing}}]`, list{``}, "selects; 1 objects", "billing"},
	} {
		cluster := clusterview.View{Namespaces: map[string]clusterview.Namespace{"mesh": {Selectors: []clusterview.Selector{{Owner: "Service billing", Labels: c.selector}}}}}
		got := runWeb(t, cluster, c.spec, c.instances...)
		same(t, name, got.forms(), c.forms)
		same(t, name, got.Entries[0].Spec.Labels["app"], c.app)
	}
	waypoint := runWeb(t, clusterview.View{}, ``, `tags: [gateway.networking.k8s.io/gateway-name=waypoint]`)
	same(t, "a waypoint's label, even before there is one", waypoint.Entries[0].Spec.Labels["gateway.networking.k8s.io/gateway-name"], "")
}

func TestAnEntryInAnotherNamespaceIsReported(t *testing.T) {
	got := runWeb(t, clusterview.View{Hosts: map[string][]string{"web.service.consul": {"legacy/web"}}}, ``, ``)
	same(t, "reasons", got.reasons, list{problem.HostClaimed})
	if len(got.Hosts) != 1 || !strings.Contains(got.said, "legacy/web") {
		t.Errorf("the hosts are %q, and the problems say %q", got.hostNames(), got.said)
	}
}

func TestAClusterIPIsNoEndpoint(t *testing.T) {
	cluster := clusterview.View{ClusterIPs: map[string]string{"10.0.1.1": "shop/cart"}}
	same(t, "beside a VM", runWeb(t, cluster, ``, ``, ``).routes(), list{"web:8080 TCP 10.0.1.2:8080"})
	same(t, "alone", runWeb(t, cluster, ``, ``).LeftToDNS, list{"web.service.consul"})
	same(t, "in another network", runWeb(t, cluster, `network: far`, ``).routes(), list{"web:8080 TCP 10.0.1.1:8080"})
	stored := runWeb(t, clusterview.View{}, ``, ``, ``)
	restored := catalog.Fixed{"web": {{Source: "mesh/dc1", Restored: true}}}
	same(t, "a stored one", runIn(t, &cluster, ``, "web", stored, restored).routes(), list{"web:8080 TCP 10.0.1.2:8080"})
}

func TestAPodInAmbientModeKeepsMutualTLS(t *testing.T) {
	cluster := clusterview.View{AmbientPods: map[string]string{"10.0.1.1": "shop/cart"}, Mesh: clusterview.Mesh{TrustDomain: "corp"}}
	got := runWeb(t, cluster, inline, ``, ``)
	same(t, "forms", got.forms(), "selects; 2 objects")
	same(t, "identities", got.Hosts[0].Entry.Spec.SubjectAltNames, list{"spiffe://corp/ns/shop/sa/cart"})
	const key = istiomesh.AnnotationRedirection
	same(t, "the pod and the VM", list{got.Entries[0].Annotations[key], got.Entries[1].Annotations[key]}, list{"enabled", ""})
	if !translate.OwnsAnnotation(got.Entries[0], key) {
		t.Error("the annotation would stay when the address passes to another")
	}
}

func TestNoNameIsTakenThatSidecarsWouldMiss(t *testing.T) {
	for name, c := range map[string]struct {
		mesh    clusterview.Mesh
		spec    string
		isTaken bool
	}{
		"all ranges":                {capturing(istiomesh.Capture{IncludedRanges: "*", ExcludedPorts: "3306"}), ``, true},
		"other ranges":              {capturing(istiomesh.Capture{IncludedRanges: "10.0.0.0/8"}), ``, false},
		"a part of the range":       {capturing(istiomesh.Capture{IncludedRanges: "241.0.0.0/16"}), ``, false},
		"a range that is theirs":    {capturing(istiomesh.Capture{IncludedRanges: "172.16.0.0/12, 10.0.0.0/8"}), `virtualIPRange: 10.250.0.0/16`, true},
		"an address that is theirs": {capturing(istiomesh.Capture{IncludedRanges: "10.0.0.0/8"}), `services: [{name: web, virtualIP: 10.250.0.1}]`, true},
		"an included port":          {capturing(istiomesh.Capture{IncludedPorts: "8080"}), ``, true},
		"an excluded range":         {capturing(istiomesh.Capture{IncludedRanges: "*", ExcludedRanges: "240.0.0.0/4"}), ``, false},
		"an excluded port":          {capturing(istiomesh.Capture{IncludedRanges: "*", ExcludedPorts: "3306,8080"}), ``, false},
		"a cluster with only IPv6":  {clusterview.Mesh{OnlyIPv6: true}, ``, false},
		"and a range for it":        {clusterview.Mesh{OnlyIPv6: true}, `virtualIPRange: "fd00::/64"`, true},
	} {
		got := runWeb(t, clusterview.View{Mesh: c.mesh}, c.spec, ``)
		if isTaken := len(got.Hosts)+len(got.Entries) > 0; isTaken != c.isTaken || isTaken == slices.Contains(got.reasons, problem.LeftToDNS) {
			t.Errorf("%s: the routes are %q, and the reasons %q", name, got.routes(), got.reasons)
		}
	}
}

func capturing(capture istiomesh.Capture) clusterview.Mesh {
	return clusterview.Mesh{Captures: []istiomesh.Capture{capture}}
}

func TestAWaypointSeesItsHosts(t *testing.T) {
	const remote = `entryMetadata: {labels: {istio.io/use-waypoint: w, istio.io/use-waypoint-namespace: edge}}, `
	byNamespace := clusterview.View{Namespaces: map[string]clusterview.Namespace{"mesh": {Waypoint: "mesh"}}}
	for name, c := range map[string]struct {
		cluster clusterview.View
		spec    string
		want    list
	}{
		"by the host's labels":      {clusterview.View{}, remote + `exportTo: [shop]`, list{"edge", "shop"}},
		"hidden from all":           {clusterview.View{}, remote + `exportTo: ["~"]`, list{"edge"}},
		"hidden from none":          {clusterview.View{}, remote, nil},
		"hidden by the mesh":        {clusterview.View{Mesh: clusterview.Mesh{DefaultExportTo: list{"."}}}, remote, list{".", "edge"}},
		"by the namespace's labels": {byNamespace, `exportTo: [shop]`, list{".", "shop"}},
		"which the host turns down": {byNamespace, `exportTo: [shop], entryMetadata: {labels: {istio.io/use-waypoint: none}}`, list{"shop"}},
	} {
		same(t, name, runWeb(t, c.cluster, c.spec, ``).Hosts[0].Entry.Spec.ExportTo, c.want)
	}
}
