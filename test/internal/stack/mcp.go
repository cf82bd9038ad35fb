package stack

import (
	"context"
	"fmt"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// OverMCP is the patch that gives a sink that output.
const OverMCP = "spec: {output: MCP}"

// ConfigSources gives the lines of a mesh config that point istiod at the API server and at a sink, from the sink's status.
func (s *Stack) ConfigSources(ctx context.Context, ref kube.Ref) (string, error) {
	object, err := s.Get(ctx, ref)
	if err != nil {
		return "", err
	}
	sink, err := kube.Into[sinks.IstioSink](object)
	if err != nil {
		return "", err
	}
	if sink.Status.MCP == nil {
		return "", fmt.Errorf("%s has no MCP address", ref)
	}
	lines := fmt.Sprintf("configSources:\n- address: k8s://\n- address: %s\n", sink.Status.MCP.Address)
	if sink.Status.MCP.CACerts != "" {
		lines += fmt.Sprintf("  tlsSettings: {mode: SIMPLE, caCertificates: %q}\n", sink.Status.MCP.CACerts)
	}
	return lines, nil
}

// LaunchIstiod starts a further istiod, which the caller must stop.
func (s *Stack) LaunchIstiod(ctx context.Context, options istiod.Options) (*istiod.Istiod, error) {
	options.ClusterProxy = s.Proxy.Address
	return istiod.Launch(ctx, s.Dir, s.Cluster, options)
}

// RelaunchIstiod replaces the stack's istiod with one at the same address that follows a sink, and doesn't wait for it.
func (s *Stack) RelaunchIstiod(ctx context.Context, sink kube.Ref) error {
	sources, err := s.ConfigSources(ctx, sink)
	if err != nil {
		return err
	}
	s.Istiod.Stop()
	next, err := s.LaunchIstiod(ctx, istiod.Options{MeshConfig: sources, XDSAddress: s.Istiod.XDSAddress})
	if err == nil {
		s.Istiod = next
	}
	return err
}
