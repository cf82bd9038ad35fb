package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// The node's network. Nothing has a default route, so no packet can leave it.
const (
	nodeName     = "node"
	bridge       = "pods"
	nodeIP       = "10.244.0.1"
	podRange     = "10.244.0.0/24"
	serviceRange = "10.96.0.0/16"
	apiServiceIP = "10.96.0.1"
)

// kubeletSysctls are the machine-wide settings that a kubelet changes unless it finds these values.
var kubeletSysctls = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

// mount is the arguments of one system call.
type mount struct {
	source, target, filesystem string
	flags                      uintptr
	options                    string
}

func mountAll(mounts ...mount) error {
	for _, m := range mounts {
		if err := syscall.Mount(m.source, m.target, m.filesystem, m.flags, m.options); err != nil {
			return fmt.Errorf("mounting %s: %w", m.target, err)
		}
	}
	return nil
}

// isolate turns the new namespaces into a machine of the node's own.
func (n Node) isolate(ctx context.Context, groups cgroups) error {
	// Only Up makes the shell that started this process the first of a namespace with no network.
	if routes, err := os.ReadFile("/proc/net/route"); err != nil || os.Getppid() != 1 || os.Getpid() != 2 || strings.Count(string(routes), "\n") > 1 {
		return errors.Join(errors.New("the node is not in namespaces of its own: start it with `make cluster-up`"), err)
	}
	if err := os.MkdirAll(n.path("lib"), 0o755); err != nil {
		return err
	}
	if err := mountAll(
		// First of all, so that no later mount reaches the machine.
		mount{target: "/", flags: syscall.MS_REC | syscall.MS_PRIVATE},
		mount{source: "proc", target: "/proc", filesystem: "proc"},
		mount{source: "tmpfs", target: "/run", filesystem: "tmpfs", options: "mode=755"},
		mount{source: n.path("lib"), target: "/var/lib", flags: syscall.MS_BIND},
		mount{source: n.Logs(), target: "/var/log", flags: syscall.MS_BIND},
	); err != nil {
		return err
	}
	if err := errors.Join(mountSys(groups), shieldSysctls(), syscall.Sethostname([]byte(nodeName))); err != nil {
		return err
	}
	// Containers need the kubelet's mounts to propagate.
	if err := mountAll(mount{target: "/", flags: syscall.MS_REC | syscall.MS_SHARED}); err != nil {
		return err
	}
	return makeNetwork(ctx)
}

// mountSys replaces the machine's /sys by one that shows the node's network, and its cgroups as the roots.
func mountSys(groups cgroups) error {
	if err := syscall.Unmount("/sys", syscall.MNT_DETACH); err != nil {
		return fmt.Errorf("unmounting /sys: %w", err)
	}
	if err := mountAll(
		mount{source: "sysfs", target: "/sys", filesystem: "sysfs"},
		mount{source: "tmpfs", target: cgroupRoot, filesystem: "tmpfs", options: "mode=755"},
	); err != nil {
		return err
	}
	for _, c := range groups {
		if err := os.Mkdir(c.MountPoint, 0o755); err != nil {
			return err
		}
		if err := mountAll(mount{source: c.Type, target: c.MountPoint, filesystem: c.Type, options: strings.Join(c.Controllers, ",")}); err != nil {
			return err
		}
	}
	return nil
}

// shieldSysctls makes the machine-wide settings read-only, and covers those that the kubelet wants with plain files.
func shieldSysctls() error {
	for _, folder := range []string{"/proc/sys/vm", "/proc/sys/kernel", "/proc/sys/fs"} {
		if err := mountAll(
			mount{source: folder, target: folder, flags: syscall.MS_BIND},
			mount{target: folder, flags: syscall.MS_BIND | syscall.MS_REMOUNT | syscall.MS_RDONLY},
		); err != nil {
			return err
		}
	}
	for name, value := range kubeletSysctls {
		cover := filepath.Join("/run", "sysctl-"+filepath.Base(name))
		if err := os.WriteFile(cover, []byte(value+"\n"), 0o644); err != nil {
			return err
		}
		if err := mountAll(mount{source: cover, target: filepath.Join("/proc/sys", name), flags: syscall.MS_BIND}); err != nil {
			return err
		}
	}
	return nil
}

func makeNetwork(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "ip", "-batch", "-")
	// Without an address of its own, a bridge takes that of one of its ports, which changes as pods come and go.
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`link set lo up
link add %[1]s address 02:00:0a:f4:00:01 type bridge
address add %[2]s/24 dev %[1]s
link set %[1]s up
route add %[3]s dev %[1]s
`, bridge, nodeIP, serviceRange))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
