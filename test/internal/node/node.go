// Package node runs a Kubernetes cluster of one real node, with no Docker. It needs root.
//
// The cluster has namespaces and cgroups of its own, and no route out. Its API server and its registry are all that
// can be reached from outside, on loopback. Ending its first process ends it all, its mounts too.
package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const (
	startTimeout = 10 * time.Minute
	stopTimeout  = time.Minute

	namespaces = syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID |
		syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC | syscall.CLONE_NEWCGROUP
)

// Node is a folder that holds a cluster's state.
type Node struct{ Dir string }

// record is what Up leaves for Serve and Down.
type record struct {
	Cgroups cgroups
	// PID is that of the first process, as seen from outside.
	PID                   int
	APIPort, RegistryPort int
}

// Kubeconfig is the path of the administrator's kubeconfig.
func (n Node) Kubeconfig() string { return n.path("kubeconfig") }

// Logs is the folder with the logs of the node's programs and of its pods.
func (n Node) Logs() string { return n.path("log") }

func (n Node) path(elements ...string) string {
	return filepath.Join(append([]string{n.Dir}, elements...)...)
}

// Up starts the cluster, which outlives this process. The command must call Serve.
func (n Node) Up(ctx context.Context, command ...string) error {
	if os.Geteuid() != 0 {
		return errors.New("the one-node cluster needs root")
	}
	if old, err := n.load(); err == nil && old.Cgroups.hold(old.PID) {
		return errors.New("the cluster is up already: `make cluster-down` ends it")
	}
	if err := errors.Join(n.Down(ctx), install(ctx)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := n.start(ctx, command); err != nil {
		return errors.Join(err, n.stop(context.WithoutCancel(ctx)))
	}
	return nil
}

// Down ends the cluster if it runs, and removes its cgroups and its state.
func (n Node) Down(ctx context.Context) error {
	if err := n.stop(ctx); err != nil {
		return err
	}
	return os.RemoveAll(n.Dir)
}

// install downloads what is missing, which can't be done from inside.
func install(ctx context.Context) error {
	for _, tool := range []tools.Tool{tools.Kubelet, tools.CoreDNS, tools.Crane} {
		if _, err := tool.Path(ctx); err != nil {
			return err
		}
	}
	_, err := tools.ContainerRuntime(ctx)
	return err
}

func (n Node) start(ctx context.Context, command []string) (err error) {
	r := record{APIPort: loopback.Port(), RegistryPort: loopback.Port()}
	if r.Cgroups, err = planCgroups(fmt.Sprintf("eventing-consul-%d", r.APIPort)); err != nil {
		return err
	}
	if err := os.MkdirAll(n.Logs(), 0o700); err != nil {
		return err
	}
	if err := n.save(r); err != nil {
		return err
	}
	if err := r.Cgroups.create(); err != nil {
		return err
	}
	logPath := filepath.Join(n.Logs(), "node.log")
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer log.Close()

	// The shell is process 1 in there, and reaps the shims that containerd leaves to it.
	first := exec.Command("sh", slices.Concat([]string{"-c", `"$@" & wait $!`, "node"}, command)...)
	first.Stdout, first.Stderr = log, log
	first.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Cloneflags: namespaces}
	for _, port := range r.ports() {
		socket, err := listen(port)
		if err != nil {
			return err
		}
		defer socket.Close()
		first.ExtraFiles = append(first.ExtraFiles, socket)
	}
	err = r.Cgroups.within(first.Start)
	if first.Process != nil {
		r.PID = first.Process.Pid
		err = errors.Join(err, n.save(r))
	}
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("the node ended: %w", first.Wait())) }()
	err = poll.Until(ctx, func() error {
		_, err := os.Stat(n.path(readyFile))
		return err
	})
	if err != nil {
		return fmt.Errorf("%w\n%s\nThe logs are in %s", context.Cause(ctx), process.Tail(logPath, 30), n.Logs())
	}
	return nil
}

// ports lists those that are the same inside and outside, in the order of their sockets.
func (r record) ports() []int { return []int{r.APIPort, r.RegistryPort} }

// listen opens a socket for the node to inherit. A socket stays in the network that it was made in.
func listen(port int) (*os.File, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return listener.File()
}

func (n Node) stop(ctx context.Context) error {
	r, err := n.load()
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// After a crash or a reboot, the ID may be another program's.
	if r.Cgroups.hold(r.PID) {
		if err := syscall.Kill(r.PID, syscall.SIGKILL); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	return poll.Until(ctx, r.Cgroups.remove)
}

// save replaces the record at once, as Serve may be reading it.
func (n Node) save(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.WriteFile(n.path("node.json.new"), data, 0o600); err != nil {
		return err
	}
	return os.Rename(n.path("node.json.new"), n.path("node.json"))
}

func (n Node) load() (r record, err error) {
	data, err := os.ReadFile(n.path("node.json"))
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(data, &r)
}
