package mcp

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	mcpapi "istio.io/api/mcp/v1alpha1"
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

var epoch = time.Unix(1e9, 0).UTC()

func metaOf(service, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "mesh", Name: name, Annotations: map[string]string{translate.AnnotationService: service}}
}

func host(service, content string) *istio.ServiceEntry {
	return &istio.ServiceEntry{ObjectMeta: metaOf(service, service), Spec: networking.ServiceEntry{Hosts: []string{content}}}
}

func workload(service, name string) *istio.WorkloadEntry {
	return &istio.WorkloadEntry{ObjectMeta: metaOf(service, name), Spec: networking.WorkloadEntry{Address: "192.0.2.1"}}
}

func entriesOf(t *testing.T, objects ...output.Object) (entries []*entry) {
	t.Helper()
	for _, object := range objects {
		e, err := encode(object, epoch)
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, e)
	}
	return entries
}

func versionsOf(entries []*entry) map[key]string {
	versions := map[key]string{}
	for _, e := range entries {
		versions[e.key] = e.version
	}
	return versions
}

// describe gives each answer as its kind and its names. A stub is in brackets.
func describe(t *testing.T, answers []answer) string {
	t.Helper()
	var all []string
	for _, a := range answers {
		words := []string{map[kind]string{serviceEntries: "hosts", workloadEntries: "workloads"}[a.kind]}
		for _, encoded := range a.resources {
			var resource mcpapi.Resource
			if err := encoded.UnmarshalTo(&resource); err != nil {
				t.Fatal(err)
			}
			name := strings.TrimPrefix(resource.Metadata.Name, "mesh/")
			if len(resource.Body.Value) == 0 {
				name = "(" + name + ")"
			}
			words = append(words, name)
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, "; ")
}

func TestAnswers(t *testing.T) {
	s := newSent(false)
	for _, step := range []struct {
		why     string
		objects []output.Object
		want    string
	}{
		{"both kinds are answered, however empty", nil, "hosts; workloads"},
		{"a new host", []output.Object{host("a", "1")}, "hosts a"},
		{"no change", []output.Object{host("a", "1")}, ""},
		{"what has changed goes first", []output.Object{host("a", "1"), host("b", "1")}, "hosts b (a)"},
		{"entries go before their host", []output.Object{host("a", "2"), workload("a", "x")}, "workloads x; hosts a"},
		{"an entry alone", []output.Object{host("a", "2"), workload("a", "y")}, "workloads y"},
		{"the old goes last", []output.Object{host("a", "3"), workload("a", "z")}, "workloads z (y); hosts a; workloads (z)"},
		{"a host goes inline", []output.Object{host("a", "4")}, "hosts a; workloads"},
	} {
		if got := describe(t, s.catchUp(entriesOf(t, step.objects...))); got != step.want {
			t.Errorf("%s: %q, want %q", step.why, got, step.want)
		}
	}
}

func TestFullBodiesHaveNoStubs(t *testing.T) {
	s := newSent(true)
	s.catchUp(entriesOf(t, host("a", "1")))
	if got := describe(t, s.catchUp(entriesOf(t, host("a", "1"), host("b", "1")))); got != "hosts b a" {
		t.Error(got)
	}
}

func TestLabelsThatIstiodMustAndMustNotSee(t *testing.T) {
	labelled := workload("a", "x")
	labelled.Labels = map[string]string{labelRevision: "canary", translate.LabelWorkloadName: "a"}
	e := entriesOf(t, labelled)[0]
	var stub, full mcpapi.Resource
	if e.stub.UnmarshalTo(&stub) != nil || e.full.UnmarshalTo(&full) != nil {
		t.Fatal("the entry can't be decoded")
	}
	if want := map[string]string{labelRevision: "canary"}; !maps.Equal(stub.Metadata.Labels, want) || !maps.Equal(full.Metadata.Labels, want) {
		t.Errorf("the stub has %v and the entry %v, want %v", stub.Metadata.Labels, full.Metadata.Labels, want)
	}
}

func TestAMirrorFollowsAnyHistory(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := newSent(false)
		copied := mirror{}
		var last state
		for step := range 30 {
			var objects []output.Object
			for _, name := range strings.Fields("a b c d") {
				objects = append(objects, host(name, fmt.Sprint(random.IntN(2))), workload(name, name))
			}
			entries := entriesOf(t, slices.DeleteFunc(objects, func(output.Object) bool { return random.IntN(4) == 0 })...)
			for _, a := range s.catchUp(entries) {
				var err error
				last, err = copied.apply(&discovery.DiscoveryResponse{TypeUrl: string(a.kind), Resources: a.resources, VersionInfo: "1"})
				if err != nil {
					t.Fatalf("seed %d, step %d: %v", seed, step, err)
				}
			}
			if !last.complete || !maps.Equal(versionsOf(last.entries), versionsOf(entries)) {
				t.Fatalf("seed %d, step %d: the mirror has %v, want %v", seed, step, versionsOf(last.entries), versionsOf(entries))
			}
		}
	}
}
