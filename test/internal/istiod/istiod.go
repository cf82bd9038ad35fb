// Package istiod runs Istio's control plane against a bare API server.
package istiod

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const namespace = "istio-system"

// Istiod is a running istiod.
type Istiod struct {
	// XDSAddress is the host:port of plaintext ADS.
	XDSAddress string
	// URL serves /validate, /metrics and /debug.
	URL     string
	Process *process.Process
}

// Options configure istiod. The zero value is a mesh of sidecars.
type Options struct {
	// Ambient has it serve ztunnel too.
	Ambient bool
}

// Start starts istiod and waits until it is ready. It picks up Istio's CRDs whenever they come.
func Start(ctx context.Context, dir string, cluster *kube.Cluster, options Options) (*Istiod, error) {
	path, err := tools.Istiod.Path(ctx)
	if err != nil {
		return nil, err
	}
	if err := cluster.ApplyNamespace(ctx, namespace); err != nil {
		return nil, err
	}
	httpAddress := loopback.Address(loopback.Port())
	d := &Istiod{XDSAddress: loopback.Address(loopback.Port()), URL: "http://" + httpAddress}
	d.Process, err = process.Start(process.Spec{
		Path: path,
		Log:  filepath.Join(dir, "istiod.log"),
		Args: []string{
			"discovery", "--kubeconfig=" + cluster.Kubeconfig,
			"--grpcAddr=" + d.XDSAddress, "--httpAddr=" + httpAddress,
			"--monitoringAddr=", "--httpsAddr=", "--secureGRPCAddr=",
			"--ctrlz_address=127.0.0.1", "--ctrlz_port=0",
		},
		Env: []string{
			"POD_NAMESPACE=" + namespace, "POD_NAME=istiod",
			"CLOUD_PLATFORM=none", // Or it looks for a cloud's metadata server.
			"ENABLE_CA_SERVER=false", "PILOT_CERT_PROVIDER=none", "ENABLE_LEADER_ELECTION=false",
			"INJECT_ENABLED=false", "INJECTION_WEBHOOK_CONFIG_NAME=", "VALIDATION_WEBHOOK_CONFIG_NAME=",
			"PILOT_ENABLE_GATEWAY_API=false", fmt.Sprint("PILOT_ENABLE_AMBIENT=", options.Ambient),
		},
	})
	if err != nil {
		return nil, err
	}
	if err := d.Process.WaitReady(ctx, d.ready); err != nil {
		d.Stop()
		return nil, err
	}
	return d, nil
}

// Stop ends istiod.
func (d *Istiod) Stop() { d.Process.Kill() }

func (d *Istiod) ready(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.URL+"/ready", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/ready: %s", response.Status)
	}
	return nil
}

// InstallCRDs installs the CRDs of the istio.io/api version that the product is built with.
func InstallCRDs(ctx context.Context, cluster *kube.Cluster) error {
	dir, err := tools.ModuleDir(ctx, "istio.io/api")
	if err != nil {
		return err
	}
	crds, err := kube.ParseFile(filepath.Join(dir, "kubernetes", "customresourcedefinitions.gen.yaml"))
	if err != nil {
		return err
	}
	return cluster.ApplyUnordered(ctx, "", crds...)
}

// InstallGatewayCRD installs the kind that waypoints are of, in the version that istiod is built with.
func InstallGatewayCRD(ctx context.Context, cluster *kube.Cluster) error {
	dir, err := tools.IstiodModuleDir(ctx, "sigs.k8s.io/gateway-api")
	if err != nil {
		return err
	}
	crds, err := kube.ParseFile(filepath.Join(dir, "config", "crd", "standard", "gateway.networking.k8s.io_gateways.yaml"))
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, "", crds...)
}
