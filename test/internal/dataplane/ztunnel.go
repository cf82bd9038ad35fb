package dataplane

import (
	"context"
	"fmt"

	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// StartZtunnel starts a ztunnel that serves one pod, which istiod must know as one in ambient mode. The machine needs a
// Capture with DNS: such a ztunnel has a sidecar's ports, so those rules stand in for the CNI plugin's.
func StartZtunnel(ctx context.Context, w Workload) (*Proxy, error) {
	ztunnel, err := tools.Ztunnel.Path(ctx)
	if err != nil {
		return nil, err
	}
	// A sidecar's calls to its own pod come back to it. ztunnel's must reach the application.
	exempt := w.Machine.Command(ctx, "nft", "insert rule inet istio-proxy-nat istio-output meta skuid "+proxyUser+" return")
	if out, err := exempt.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("exempting ztunnel from the capture: %w\n%s", err, out)
	}
	env := []string{
		"PROXY_MODE=dedicated", fmt.Sprintf("PROXY_WORKLOAD_INFO=%s/%s/%s", w.Namespace, w.Name, w.ServiceAccount),
		"XDS_ADDRESS=https://" + w.Istiod.Address, "ALT_XDS_HOSTNAME=" + istiod.ServerName,
		"CA_ADDRESS=https://" + w.Istiod.Address, "ALT_CA_HOSTNAME=" + istiod.ServerName,
		"ZTUNNEL_WORKER_THREADS=1",
	}
	return w.start(ctx, []string{ztunnel}, env, "/config_dump")
}
