//go:build release

package release

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

const imagePlatform = "linux/" + runtime.GOARCH

// registry is crane's own, on loopback.
type registry struct{ crane, address string }

type imageConfig struct {
	User       string
	Entrypoint []string
}

func startRegistry(t *testing.T) registry {
	t.Helper()
	r := registry{crane: run(t, "hack/release-tool.sh", "crane"), address: loopback.Address(loopback.Port())}
	server, err := process.Start(process.Spec{
		Path: r.crane, Args: []string{"registry", "serve", "--address", r.address}, Log: filepath.Join(t.TempDir(), "registry.log"),
	})
	must(t, err)
	t.Cleanup(server.Kill)
	must(t, server.WaitReady(t.Context(), func(ctx context.Context) error {
		return exec.CommandContext(ctx, r.crane, "catalog", r.address).Run()
	}))
	return r
}

// pushBase makes an empty image that runs as root, so that the release must set the user itself.
func (r registry) pushBase(t *testing.T) (image string) {
	t.Helper()
	var layer bytes.Buffer
	must(t, tar.NewWriter(&layer).Close())
	file := filepath.Join(t.TempDir(), "layer.tar")
	must(t, os.WriteFile(file, layer.Bytes(), 0o600))

	image = r.address + "/base:latest"
	run(t, r.crane, "append", "--oci-empty-base", "--new_layer", file, "--new_tag", image)
	run(t, r.crane, "mutate", "--set-platform", imagePlatform, "--user", "root", image)
	return image
}

// pull unpacks an image into a new folder.
func (r registry) pull(t *testing.T, image string) (root string, config imageConfig) {
	t.Helper()
	var file struct{ Config imageConfig }
	must(t, json.NewDecoder(strings.NewReader(run(t, r.crane, "config", image))).Decode(&file))
	root, archive := t.TempDir(), filepath.Join(t.TempDir(), "image.tar")
	run(t, r.crane, "export", image, archive)
	run(t, "tar", "-xf", archive, "-C", root)
	run(t, "chmod", "-R", "u+w", root) // ko's folders are read-only, which would stop the clean-up.
	return root, file.Config
}
