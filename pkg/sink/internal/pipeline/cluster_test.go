package pipeline

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

func TestAChangeOfTheClusterReachesTheServicesThatItConcerns(t *testing.T) {
	f := startWith(t, "hosts: {aliases: ['{name}']}")
	f.register("east", "web", "meta: {app: web}")
	f.register("east", "db", "address: 10.0.0.9")
	f.settleFully()
	selecting := map[string]clusterview.Namespace{"mesh": {Selectors: []clusterview.Selector{{Labels: map[string]string{"app": "web"}}}}}
	for _, step := range []struct {
		name      string
		view      clusterview.View
		concerned string
		wrote     string
	}{
		{"other pods and Services", clusterview.View{ClusterIPs: map[string]string{"10.9.9.9": "a/b"}, Services: map[string][]string{"b": {"a"}}}, "", ""},
		{"a Service takes a name", clusterview.View{Services: map[string][]string{"db": {"a"}}}, "db", "delete ServiceEntry mesh/east"},
		{"it gives it back", clusterview.View{}, "db", "create ServiceEntry mesh/east"},
		{
			"a Service takes an address", clusterview.View{ClusterIPs: map[string]string{"10.0.0.9": "a/b"}}, "db",
			"delete ServiceEntry mesh/east, delete ServiceEntry mesh/east, delete WorkloadEntry mesh/east",
		},
		{"it gives that back", clusterview.View{}, "db", "create ServiceEntry mesh/east, create ServiceEntry mesh/east, create WorkloadEntry mesh/east"},
		{
			"a Service selects an instance", clusterview.View{Namespaces: selecting}, "db web",
			"update ServiceEntry mesh/east, update ServiceEntry mesh/east | delete WorkloadEntry mesh/east",
		},
	} {
		counting := &countingOutput{Target: f.scheduler}
		f.output = counting
		f.SetCluster(&step.view)
		concerned := strings.Join(counting.services, " ")
		if wrote := f.settleFully(); concerned != step.concerned || wrote != step.wrote {
			t.Errorf("%s: updated %q and wrote %q, want %q and %q", step.name, concerned, wrote, step.concerned, step.wrote)
		}
	}
}

type countingOutput struct {
	output.Target
	services []string
}

func (c *countingOutput) Set(service string, wanted output.Wanted, cause output.Cause) {
	c.services = append(c.services, service)
	c.Target.Set(service, wanted, cause)
}

func TestSinksThatShareTheDefaultRangeHandOutDifferentAddresses(t *testing.T) {
	const services = 600
	handOut := func(share clusterview.Share) (addresses []netip.Addr) {
		f := startWith(t, "endpoints: Inline")
		f.SetCluster(&clusterview.View{Share: share})
		for i := range services {
			name := fmt.Sprint("app", i)
			f.register("east", name, "")
			addresses = append(addresses, netip.MustParseAddr(f.Objects(name)[0].(*istio.ServiceEntry).Spec.Addresses[0]))
		}
		return addresses
	}
	shares := clusterview.ShareOut([]string{"a/istio", "b/istio", "c/istio"})
	all := sets.New[netip.Addr]()
	for _, share := range shares {
		all.Insert(handOut(share)...)
	}
	// The last sink's successor finds its addresses left behind.
	successor := shares[2]
	successor.Taken = slices.SortedFunc(slices.Values(handOut(successor)), netip.Addr.Compare)
	if all.Insert(handOut(successor)...).Len() != 4*services {
		t.Errorf("%d hosts have %d addresses", 4*services, all.Len())
	}
	if lone := clusterview.ShareOut([]string{"a/istio"})[0]; !slices.Equal(handOut(lone), handOut(clusterview.Share{})) {
		t.Error("a lone sink doesn't have the whole range")
	}
}
