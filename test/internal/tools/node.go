package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The programs that only the one-node cluster and the tests of a release need.
var (
	Scheduler = Tool{"kube-scheduler", "KUBE_SCHEDULER_BIN", stackEnv.install}
	Kubelet   = Tool{"kubelet", "KUBELET_BIN", stackEnv.install}
	KubeProxy = Tool{"kube-proxy", "KUBE_PROXY_BIN", stackEnv.install}
	Crane     = Tool{"crane", "CRANE_BIN", fromReleaseTools}
	Ko        = Tool{"ko", "KO_BIN", fromReleaseTools}
)

var debianPackages = []string{
	"containerd", "runc", "containernetworking-plugins", "nftables",
	// The libraries that they load, and that a minimal system lacks.
	"libnftables1", "libnftnl11", "libmnl0", "libxtables12", "libjansson4", "libedit2", "libbsd0",
}

func fromReleaseTools(ctx context.Context, name string) (path string, err error) {
	err = exclusively(name, func() error {
		path, err = run(ctx, Root(), "hack/release-tool.sh", name)
		return err
	})
	return path, err
}

// ContainerRuntime returns a folder with the files of Debian's containerd, runc, CNI plugins and nftables.
// They are unpacked and not installed, so that no service is enabled.
func ContainerRuntime(ctx context.Context) (string, error) {
	root := filepath.Join(Root(), ".tools", "debian")
	return root, exclusively("debian", func() error {
		if _, err := os.Stat(root); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if _, err := exec.LookPath("apt-get"); err != nil {
			return errors.New("apt-get is missing: the one-node cluster takes its container runtime from Debian's packages")
		}
		fmt.Fprintln(os.Stderr, "Unpacking into .tools:", strings.Join(debianPackages, " "))
		staging, err := os.MkdirTemp(filepath.Dir(root), "debian-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(staging)
		if _, err := run(ctx, staging, "apt-get", append([]string{"download"}, debianPackages...)...); err != nil {
			return fmt.Errorf("try `apt-get update` first: %w", err)
		}
		archives, err := os.ReadDir(staging)
		if err != nil {
			return err
		}
		for _, archive := range archives {
			if _, err := run(ctx, staging, "dpkg", "-x", archive.Name(), "root"); err != nil {
				return err
			}
		}
		return os.Rename(filepath.Join(staging, "root"), root)
	})
}
