// Package registry runs an image registry on loopback, and makes images without Docker.
package registry

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Platform is that of every image here, as they hold this machine's programs.
const Platform = "linux/" + runtime.GOARCH

// Registry is where images go: a host:port, and perhaps a path under it.
type Registry string

// Serve starts crane's registry on an address, with its blobs and its log in dir.
func Serve(ctx context.Context, dir, address string) (*process.Process, error) {
	crane, err := tools.Crane.Path(ctx)
	if err != nil {
		return nil, err
	}
	server, err := process.Start(process.Spec{
		Path: crane, Args: []string{"registry", "serve", "--address", address, "--disk", dir}, Log: filepath.Join(dir, "registry.log"),
	})
	if err != nil {
		return nil, err
	}
	err = server.WaitReady(ctx, func(ctx context.Context) error { return exec.CommandContext(ctx, crane, "catalog", address).Run() })
	if err != nil {
		server.Kill()
		return nil, err
	}
	return server, nil
}

// Crane runs crane, and returns its output.
func Crane(ctx context.Context, args ...string) (string, error) {
	crane, err := tools.Crane.Path(ctx)
	if err != nil {
		return "", err
	}
	return output(exec.CommandContext(ctx, crane, args...))
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
