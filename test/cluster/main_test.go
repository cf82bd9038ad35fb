//go:build cluster

// Package cluster installs a release on a cluster with a real kubelet, and tests it in real pods.
// docs/development/cluster-tests.md tells how to run it. The tests take turns, since they share one install and Knative's flags.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/registry"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const (
	setupTimeout = 15 * time.Minute
	stepTimeout  = 4 * time.Minute
)

// What TestMain sets up for all tests.
var (
	cluster *kube.Cluster
	images  registry.Registry
	shared  *platform
	// workDir lasts for the run.
	workDir string
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) (err error) {
	kubeconfig, knativeDir := pathFromEnv("CLUSTER_KUBECONFIG"), pathFromEnv("KNATIVE_DIR")
	if kubeconfig == "" {
		return errors.New("set CLUSTER_KUBECONFIG to the kubeconfig of a cluster that can be thrown away: `make cluster-up` starts one")
	}
	if knativeDir == "" {
		return errors.New("set KNATIVE_DIR to a folder with Knative Eventing's config/ and bin/: see docs/development/cluster-tests.md")
	}
	if workDir, err = os.MkdirTemp("", "eventing-consul-cluster-"); err != nil {
		return err
	}
	defer os.RemoveAll(workDir)

	ctx, cancel := context.WithTimeout(context.Background(), setupTimeout)
	defer cancel()
	if cluster, err = kube.Connect(ctx, kubeconfig, workDir); err != nil {
		return fmt.Errorf("CLUSTER_KUBECONFIG: %w", err)
	}
	if err := checkUnused(ctx); err != nil {
		return err
	}
	if err := checkOwnerReferencesEnforced(ctx); err != nil {
		return err
	}
	if images = registry.Registry(os.Getenv("CLUSTER_REGISTRY")); images == "" {
		if images, err = registry.Of(ctx, cluster.Client); err != nil {
			return fmt.Errorf("set CLUSTER_REGISTRY, as the cluster names no registry of its own: %w", err)
		}
	}
	shared = &platform{}
	defer shared.close()
	if err := shared.install(ctx, knativeDir); err != nil {
		return err
	}
	m.Run() // Its outcome becomes the exit code.
	return nil
}

// pathFromEnv counts a relative path from the top of the checkout, since tests run in their package's folder.
func pathFromEnv(variable string) string {
	path := os.Getenv(variable)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(tools.Root(), path)
}

// step gives a context for one wait, so that a failure comes in time and names what was awaited.
func step(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t *testing.T, check func(context.Context) error) {
	t.Helper()
	ctx := step(t)
	must(t, poll.Until(ctx, func() error { return check(ctx) }))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
