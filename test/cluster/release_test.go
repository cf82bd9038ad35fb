//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/registry"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// releasedCommit is the release that users upgrade from.
const releasedCommit = "e63597b"

// release is a folder that `make release` has written, with its images in a registry that the cluster can pull from.
type release string

// Each is built when a test first needs it.
var (
	currentRelease = sync.OnceValues(func() (release, error) {
		if dist := pathFromEnv("CLUSTER_RELEASE"); dist != "" {
			return release(dist), nil
		}
		return build(tools.Root(), "current")
	})
	previousRelease = sync.OnceValues(func() (release, error) {
		checkout := filepath.Join(workDir, "checkout")
		export := exec.Command("bash", "-o", "pipefail", "-c", `mkdir "$1" && git archive "$0" | tar -x -C "$1"`, releasedCommit, checkout)
		export.Dir = tools.Root()
		if out, err := export.CombinedOutput(); err != nil {
			return "", fmt.Errorf("the upgrade needs the commit %s, which a shallow clone lacks: %w\n%s", releasedCommit, err, out)
		}
		return build(checkout, releasedCommit)
	})
)

// build runs a checkout's own `make release`, for this machine's platform and on an empty base image.
func build(checkout, version string) (release, error) {
	ctx, start, dist := context.Background(), time.Now(), filepath.Join(workDir, "dist-"+version)
	base, err := images.PushBase(ctx)
	if err != nil {
		return "", err
	}
	cmd := exec.Command("make", "-C", checkout, "release", "VERSION="+version, "DIST="+dist, "KO_DOCKER_REPO="+string(images)+"/eventing-consul",
		"KO_DEFAULTBASEIMAGE="+base, "IMAGE_PLATFORMS="+registry.Platform, "PLUGIN_PLATFORMS="+registry.Platform)
	cmd.Env = os.Environ()
	for _, tool := range []tools.Tool{tools.Ko, tools.Kubectl, tools.Helm} {
		path, err := tool.Path(ctx)
		if err != nil {
			return "", err
		}
		cmd.Env = append(cmd.Env, tool.Variable+"="+path)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	log.Printf("Built the release %s in %s", version, time.Since(start).Round(time.Second))
	return release(dist), nil
}

func (r release) manifest() string { return filepath.Join(string(r), "release.yaml") }
