package dataplane

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// StartSidecar starts Envoy as a workload's sidecar. The machine needs a Capture with the same choice of DNS.
func StartSidecar(ctx context.Context, w Workload, captureDNS bool) (*Proxy, error) {
	return startEnvoy(ctx, w, "sidecar", fmt.Sprint("ISTIO_META_DNS_CAPTURE=", captureDNS))
}

// StartGateway starts Envoy for the Gateways that select the workload's labels.
func StartGateway(ctx context.Context, w Workload) (*Proxy, error) {
	return startEnvoy(ctx, w, "router")
}

func startEnvoy(ctx context.Context, w Workload, role string, env ...string) (*Proxy, error) {
	agent, err := tools.PilotAgent.Path(ctx)
	if err != nil {
		return nil, err
	}
	envoy, err := tools.Envoy.Path(ctx)
	if err != nil {
		return nil, err
	}
	istio, err := tools.IstiodModuleDir(ctx, "istio.io/istio")
	if err != nil {
		return nil, err
	}
	labels, err := json.Marshal(w.Labels)
	if err != nil {
		return nil, err
	}
	config := fmt.Sprintf("{discoveryAddress: %q, binaryPath: %q, proxyBootstrapTemplatePath: %q, concurrency: 1}",
		w.Istiod.Address, envoy, filepath.Join(istio, "tools", "packaging", "common", "envoy_bootstrap.json"))
	env = append(env,
		"CLOUD_PLATFORM=none", // Or it looks for a cloud's metadata server.
		"PROXY_CONFIG="+config, "ISTIOD_SAN="+istiod.ServerName,
		"ISTIO_META_CLUSTER_ID=Kubernetes", "ISTIO_METAJSON_LABELS="+string(labels),
		"ECC_SIGNATURE_ALGORITHM=ECDSA", // An RSA key takes longer to make.
	)
	command := []string{agent, "proxy", role, "--domain", w.Namespace + ".svc.cluster.local"}
	return w.start(ctx, command, env, "/config_dump?resource=dynamic_listeners")
}
