//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Consul's Service is consul.example to every pod, so the manual's YAML applies as it stands.
const consulNamespace, istioNamespace = "example", "istio-system"

// platform is what the manual expects of a cluster: Knative, istiod and a Consul, here all in pods.
// It stays on the cluster, for the next run.
type platform struct {
	// consul has only its client, its CA and its token.
	consul              *consul.Agent
	consulPort, xdsPort *forwardedPort
}

func (p *platform) install(ctx context.Context, knativeDir string) error {
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for namespace, install := range map[string]func(context.Context) error{
		consulNamespace:   p.installConsul,
		istioNamespace:    p.installIstiod,
		knative.Namespace: func(ctx context.Context) error { return knative.Install(ctx, knativeDir, cluster, images) },
	} {
		group.Go(func() error {
			if err := claimNamespace(ctx, namespace); err != nil {
				return err
			}
			if err := install(ctx); err != nil {
				return fmt.Errorf("installing into %s: %w\n%s", namespace, err, describe(namespace))
			}
			log.Printf("The pods of %s are ready after %s", namespace, time.Since(start).Round(time.Second))
			return nil
		})
	}
	return group.Wait()
}

func (p *platform) close() {
	p.consulPort.close()
	p.xdsPort.close()
}

// installConsul starts an empty Consul with ACLs and TLS, in place of any from an earlier run.
func (p *platform) installConsul(ctx context.Context) (err error) {
	p.consul = &consul.Agent{CA: certs.NewCA(), ManagementToken: uuid.NewString()}
	server := p.consul.CA.Issue("consul." + consulNamespace)
	if err := cluster.ApplySecret(ctx, consulNamespace, "consul", map[string][]byte{
		"server.crt": server.Cert,
		"server.key": server.Key,
		"acl.hcl":    fmt.Appendf(nil, `acl { enabled = true, default_policy = "deny", tokens { master = %[1]q, agent = %[1]q } }`, p.consul.ManagementToken),
	}); err != nil {
		return err
	}
	if err := deploy(ctx, tools.Consul, consulNamespace, "consul"); err != nil {
		return err
	}
	if p.consulPort, err = forward(ctx, consulNamespace, "deployment/consul", 8500); err != nil {
		return err
	}
	config := &api.Config{Address: p.consulPort.address, Scheme: "http", Token: p.consul.ManagementToken, HttpClient: &http.Client{}}
	if p.consul.Client, err = api.NewClient(config); err != nil {
		return err
	}
	return poll.Until(ctx, func() error {
		_, _, err := p.consul.Client.ACL().PolicyList(new(api.QueryOptions).WithContext(ctx))
		return err
	})
}

func (p *platform) installIstiod(ctx context.Context) (err error) {
	if err := istiod.InstallCRDs(ctx, cluster); err != nil {
		return err
	}
	if err := deploy(ctx, tools.Istiod, istioNamespace, "istiod"); err != nil {
		return err
	}
	p.xdsPort, err = forward(ctx, istioNamespace, "deployment/istiod", 15010)
	return err
}

// deploy applies a manifest from testdata with a tool as its $IMAGE, and waits for its Deployment. $RUN differs in each run.
func deploy(ctx context.Context, tool tools.Tool, namespace, name string) error {
	program, err := tool.Path(ctx)
	if err != nil {
		return err
	}
	image, err := images.PushProgram(ctx, program)
	if err != nil {
		return err
	}
	manifest, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	if err != nil {
		return err
	}
	values := map[string]string{"IMAGE": image, "RUN": filepath.Base(workDir)}
	if err := applyYAML(ctx, namespace, os.Expand(string(manifest), func(key string) string { return values[key] })); err != nil {
		return err
	}
	return cluster.WaitRollout(ctx, namespace, name)
}
