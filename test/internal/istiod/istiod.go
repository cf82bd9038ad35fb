// Package istiod runs Istio's control plane against a bare API server.
package istiod

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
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
	URL string
	// Log is the file of its output.
	Log     string
	Process *process.Process
}

// Options configure istiod. The zero value is a mesh of sidecars.
type Options struct {
	// Ambient has it serve ztunnel too.
	Ambient bool
	// MeshConfig is YAML.
	MeshConfig string
	// ClusterProxy is the host:port through which it reaches the Services among its configSources.
	ClusterProxy string
	// Name tells it from the other istiods of a stack.
	Name string
	// XDSAddress is a free port by default.
	XDSAddress string
	// Proxies is set where real proxies connect.
	Proxies *Proxies
}

// Start starts istiod and waits until it is ready. It picks up Istio's CRDs whenever they come.
func Start(ctx context.Context, dir string, cluster *kube.Cluster, options Options) (*Istiod, error) {
	d, err := Launch(ctx, dir, cluster, options)
	if err != nil {
		return nil, err
	}
	if err := d.WaitReady(ctx); err != nil {
		d.Stop()
		return nil, err
	}
	return d, nil
}

// Launch is Start without the wait.
func Launch(ctx context.Context, dir string, cluster *kube.Cluster, options Options) (*Istiod, error) {
	path, err := tools.Istiod.Path(ctx)
	if err != nil {
		return nil, err
	}
	if err := cluster.ApplyNamespace(ctx, namespace); err != nil {
		return nil, err
	}
	name, httpAddress := cmp.Or(options.Name, "istiod"), loopback.Address(loopback.Port())
	d := &Istiod{XDSAddress: cmp.Or(options.XDSAddress, loopback.Address(loopback.Port())), URL: "http://" + httpAddress}
	spec := process.Spec{
		Path: path,
		Log:  filepath.Join(dir, name+".log"),
		Args: []string{
			"discovery", "--kubeconfig=" + cluster.Kubeconfig,
			"--grpcAddr=" + d.XDSAddress, "--httpAddr=" + httpAddress,
			"--monitoringAddr=", "--httpsAddr=", "--secureGRPCAddr=",
			"--ctrlz_address=127.0.0.1", "--ctrlz_port=0",
		},
		Env: []string{
			"POD_NAMESPACE=" + namespace, "POD_NAME=" + name,
			"CLOUD_PLATFORM=none", // Or it looks for a cloud's metadata server.
			"ENABLE_CA_SERVER=false", "PILOT_CERT_PROVIDER=none", "ENABLE_LEADER_ELECTION=false",
			"INJECT_ENABLED=false", "INJECTION_WEBHOOK_CONFIG_NAME=", "VALIDATION_WEBHOOK_CONFIG_NAME=",
			"PILOT_ENABLE_GATEWAY_API=false", fmt.Sprint("PILOT_ENABLE_AMBIENT=", options.Ambient),
		},
	}
	if options.Proxies != nil {
		if err := options.Proxies.configure(&spec, filepath.Join(dir, name+"-ca")); err != nil {
			return nil, err
		}
	}
	if options.MeshConfig != "" {
		file := filepath.Join(dir, name+"-mesh.yaml")
		if err := os.WriteFile(file, []byte(options.MeshConfig), 0o600); err != nil {
			return nil, err
		}
		spec.Args, spec.Env = append(spec.Args, "--meshConfig="+file), append(spec.Env, "HTTPS_PROXY=http://"+options.ClusterProxy)
	}
	d.Log = spec.Log
	d.Process, err = process.Start(spec)
	return d, err
}

// WaitReady waits until istiod serves proxies, for which it needs an answer from each of its configSources.
func (d *Istiod) WaitReady(ctx context.Context) error { return d.Process.WaitReady(ctx, d.Ready) }

// Stop ends istiod.
func (d *Istiod) Stop() { d.Process.Kill() }

// Ready fails until istiod serves proxies.
func (d *Istiod) Ready(ctx context.Context) error {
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

// Declaration is the Deployment by which the controller tells whether a mesh has ambient mode. It has no pods.
var Declaration = kube.Ref{Kind: "deployment", Namespace: namespace, Name: "istiod"}

// Declare applies that.
func Declare(ctx context.Context, cluster *kube.Cluster, isAmbient bool) error {
	objects, err := kube.Parse(fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: istiod, labels: {app: istiod}}
spec:
  replicas: 0
  selector: {matchLabels: {app: istiod}}
  template:
    metadata: {labels: {app: istiod}}
    spec: {containers: [{name: discovery, image: istiod, env: [{name: PILOT_ENABLE_AMBIENT, value: "%t"}]}]}
`, isAmbient))
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, namespace, objects...)
}
