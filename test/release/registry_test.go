//go:build release

package release

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/registry"
)

type imageConfig struct {
	User       string
	Entrypoint []string
}

// startRegistry returns the address of a registry on loopback, and the base image in it.
func startRegistry(t *testing.T) (address, base string) {
	t.Helper()
	address = loopback.Address(loopback.Port())
	server, err := registry.Serve(t.Context(), t.TempDir(), address)
	must(t, err)
	t.Cleanup(server.Kill)
	base, err = registry.Registry(address).PushBase(t.Context())
	must(t, err)
	return address, base
}

// pull unpacks an image into a new folder.
func pull(t *testing.T, image string) (root string, config imageConfig) {
	t.Helper()
	encoded, err := registry.Crane(t.Context(), "config", image)
	must(t, err)
	var file struct{ Config imageConfig }
	must(t, json.Unmarshal([]byte(encoded), &file))
	root, archive := t.TempDir(), filepath.Join(t.TempDir(), "image.tar")
	_, err = registry.Crane(t.Context(), "export", image, archive)
	must(t, err)
	run(t, "tar", "-xf", archive, "-C", root)
	run(t, "chmod", "-R", "u+w", root) // ko's folders are read-only, which would stop the clean-up.
	return root, file.Config
}
