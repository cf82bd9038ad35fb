package consul_test

import (
	"context"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
)

var web = consul.Instance{Service: "web", Address: "192.0.2.1", Port: 8080}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, options consul.Options) *consul.Agent {
	t.Helper()
	agent, err := consul.Start(t.Context(), t.TempDir(), options)
	must(t, err)
	t.Cleanup(agent.Stop)
	return agent
}

func wantInstances(t *testing.T, client *api.Client, query *api.QueryOptions, want int) {
	t.Helper()
	got, _, err := client.Health().Service(web.Service, "", true, query)
	if err != nil || len(got) != want {
		t.Fatalf("got %d instances and error %v, want %d", len(got), err, want)
	}
}

func TestOutages(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	ctx, agent := t.Context(), start(t, consul.Options{})
	must(t, agent.Register(ctx, web))
	must(t, agent.Restart(ctx))
	wantInstances(t, agent.Client, nil, 1)

	must(t, agent.LoseLeader(ctx))
	if _, _, err := agent.Client.Catalog().Services(nil); err == nil {
		t.Error("a server with no leader answers a default read")
	}
	must(t, agent.RegainLeader(ctx))
	wantInstances(t, agent.Client, nil, 1)

	must(t, agent.Wipe(ctx))
	wantInstances(t, agent.Client, nil, 0)
}

func TestACLAndTLS(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	ctx, agent := t.Context(), start(t, consul.Options{ACL: true, TLS: true, VerifyClients: true, ServerName: "consul.test"})
	must(t, agent.Register(ctx, web))
	token, err := agent.NewToken(ctx, consul.ReadCatalog)
	must(t, err)
	pair := agent.CA.Issue("client")
	client, err := api.NewClient(&api.Config{
		Address:   agent.URL(),
		Token:     token.Secret,
		TLSConfig: api.TLSConfig{Address: agent.ServerName, CAPem: agent.CA.Cert, CertPEM: pair.Cert, KeyPEM: pair.Key},
	})
	must(t, err)
	wantInstances(t, client, nil, 1)

	must(t, token.SetRules(ctx, consul.ReadServices))
	wantInstances(t, client, nil, 0)
	must(t, token.Delete(ctx))
	if _, _, err := client.Catalog().Services(nil); err == nil {
		t.Error("a deleted token is accepted")
	}
}

func TestFederation(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	first := start(t, consul.Options{})
	second := start(t, consul.Options{Datacenter: "dc2", JoinWAN: first})
	must(t, first.Register(t.Context(), web))
	wantInstances(t, second.Client, &api.QueryOptions{Datacenter: "dc1"}, 1)
	wantInstances(t, second.Client, nil, 0)

	must(t, first.SetNodeStatus(t.Context(), web.Registration().Node, api.HealthCritical))
	wantInstances(t, first.Client, nil, 0)
}

func TestClusterOutlivesItsLeader(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cluster, err := consul.StartCluster(ctx, t.TempDir(), 3, consul.Options{ACL: true})
	must(t, err)
	t.Cleanup(cluster.Stop)
	first, err := cluster.Leader(ctx)
	must(t, err)
	first.Stop()
	second, err := cluster.Leader(ctx)
	must(t, err)
	if second == first {
		t.Fatal("a stopped server leads")
	}
	must(t, poll.Until(ctx, func() error { return cluster.ClientAgent.Register(ctx, web) }))
	must(t, first.Restart(ctx))
	wantInstances(t, first.Client, nil, 1)
}
