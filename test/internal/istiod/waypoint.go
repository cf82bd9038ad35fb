package istiod

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const waypoint = `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: waypoint}
spec:
  gatewayClassName: istio-waypoint
  listeners: [{name: mesh, port: 15008, protocol: HBONE}]
`

// ApplyWaypoint gives a namespace the Gateway "waypoint", with the address that istiod would write once its pod is ready.
func ApplyWaypoint(ctx context.Context, cluster *kube.Cluster, namespace, hostname string) error {
	if err := installGatewayCRD(ctx, cluster); err != nil {
		return err
	}
	gateway, err := kube.Parse(waypoint)
	if err != nil {
		return err
	}
	if err := cluster.Apply(ctx, namespace, gateway...); err != nil {
		return err
	}
	status := fmt.Sprintf(`{"status": {"addresses": [{"type": "Hostname", "value": %q}]}}`, hostname)
	_, err = cluster.Kubectl(ctx, "patch", "gateways.gateway.networking.k8s.io", "waypoint", "-n", namespace, "--subresource=status", "--type=merge", "-p", status)
	return err
}

// installGatewayCRD installs the kind that waypoints are of, in the version that istiod is built with.
func installGatewayCRD(ctx context.Context, cluster *kube.Cluster) error {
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
