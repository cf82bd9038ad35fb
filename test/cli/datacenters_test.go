package cli_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

func federate(t *testing.T, with *consul.Agent, datacenter string, total int) {
	t.Helper()
	startConsul(t, consul.Options{Datacenter: datacenter, JoinWAN: with})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, poll.Until(ctx, func() error {
		known, err := with.Client.Catalog().Datacenters()
		if err == nil && len(known) != total {
			err = fmt.Errorf("the datacenters are %q", known)
		}
		return err
	}))
}

func TestCreateForAllDatacenters(t *testing.T) {
	own, n := startConsul(t, consul.Options{Datacenter: "west"}), newNamespace(t, "mesh")
	federate(t, own, "east", 2)
	must(t, run(t, 0, "preview", "--address", own.HTTPAddress).shows(`^none +no source watches the datacenter +\*.service.east.consul$`))

	create := "create consul --all-datacenters --queries --istio --no-wait --address " + own.URL()
	n.says(create, 0, `ConsulSource 'consul' created`, `ConsulSource 'consul-east' created`)
	n.says("describe consul-east", 0, `^Datacenter: +east$`, `^Watches: +queries, services$`)
	n.says("update consul-east --no-queries --no-wait", 0)

	federate(t, own, "central", 3)
	n.says(create, 0, `ConsulSource 'consul' unchanged`, `ConsulSource 'consul-east' unchanged`, `ConsulSource 'consul-central' created`)
	n.says("describe consul-east", 0, `^Watches: +services$`)
	for _, tc := range []struct{ kind, path, want string }{
		{"istiosink/istio", "{.spec.sources[*].name}", "consul consul-east consul-central"},
		{"consulsources", "{.items[*].spec.consul.datacenter}", "west central east"},
		{"triggers", "{.items[*].metadata.name}", "consul-to-istio"},
	} {
		if got := n.get(tc.kind, tc.path); got != tc.want {
			t.Errorf("%s of %s is %q, want %q", tc.path, tc.kind, got, tc.want)
		}
	}

	n = newNamespace(t, "mesh")
	n.says("create consul-east --datacenter elsewhere --address consul.example --no-wait", 0)
	n.says(create, 1, `consul-east exists and doesn't watch the datacenter east`, `!' created`)
	n.says(create+" --datacenter east", 1, `all-datacenters datacenter`)
	own.Stop()
	n.says(create, 1, `can't be listed from this machine, so nothing was created`)
}

func TestDatacentersAreListedAtAnotherAddressWithNoToken(t *testing.T) {
	agent, n := startConsul(t, consul.Options{ACL: true}), newNamespace(t, "mesh")
	n.says("create consul --all-datacenters --no-wait --auth-method kubernetes --address consul.example --list-address "+agent.URL(), 0)
	n.says("describe consul", 0, `^Consul: +consul.example$`, `^Datacenter: +dc1$`)
}
