//go:build mesh

// Package mesh judges the bridge by the caller: it makes real calls through Envoy and ztunnel, to servers on other machines.
package mesh

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// The tests share a cluster, a LAN and the root of their meshes' certificates.
var (
	cluster *stack.Stack
	network *lan.LAN
	meshCA  = certs.NewCA()

	hasZtunnel = os.Getenv(tools.Ztunnel.Variable) != ""
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	ctx := context.Background()
	if cluster, err = stack.StartWithProduct(ctx, stack.Options{}); err != nil {
		return err
	}
	defer cluster.Stop()
	cluster.Istiod.Stop() // Each test has its own.
	if network, err = lan.Start(ctx); err != nil {
		return fmt.Errorf("these tests need root and a network of their own, which `make test-mesh` sets up: %w", err)
	}
	fmt.Println("Testing with", cluster.BrokerKind())
	m.Run()
	return nil
}
