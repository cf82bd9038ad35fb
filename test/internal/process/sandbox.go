package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

const (
	// sandboxVariable tells a new copy of this program that it is to set a sandbox up, and how.
	sandboxVariable = "LOCAL_STACK_SANDBOX"
	// Files cross network namespaces, so connections pass through these sockets in the working directory.
	outwardSocket, inwardSocket = "out.sock", "in.sock"
)

// Boundary is all that crosses between a sandbox and the machine.
type Boundary struct {
	// Upstream is a loopback address outside, which the program reaches at the same address inside.
	Upstream string
	// Serves is the address inside that Sandbox.Dial reaches.
	Serves string
	// Files maps a path to the file that the program sees there instead.
	Files map[string]string
}

// Sandbox is a program in a network that has only loopback. Unlike a Network, it takes no privilege.
//
// Only a new process can get the user namespace that this needs. So the running program starts a copy of
// itself there, which sets the namespaces up, runs the real program and relays its connections.
type Sandbox struct {
	*Process
	dir     string
	outward net.Listener
}

// StartSandbox starts a program in a sandbox, where it runs until Stop.
func StartSandbox(spec Spec, boundary Boundary) (*Sandbox, error) {
	encoded, err := json.Marshal(boundary)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{dir: filepath.Dir(spec.Log)}
	if s.outward, err = net.Listen("unix", filepath.Join(s.dir, outwardSocket)); err != nil {
		return nil, err
	}
	go loopback.Relay(s.outward, func() (net.Conn, error) { return net.Dial("tcp", boundary.Upstream) })

	s.Process, err = Start(Spec{
		Path:       "/proc/self/exe",
		Args:       append([]string{spec.Path}, spec.Args...),
		Env:        append([]string{sandboxVariable + "=" + string(encoded)}, spec.Env...),
		Log:        spec.Log,
		name:       filepath.Base(spec.Path),
		namespaces: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
	})
	if err != nil {
		s.Stop()
		return nil, sandboxError(err)
	}
	return s, nil
}

// Dial connects to the address that the program serves.
func (s *Sandbox) Dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(s.dir, inwardSocket))
}

// Stop ends the program.
func (s *Sandbox) Stop() {
	s.Kill()
	s.outward.Close()
}

func sandboxError(err error) error {
	return fmt.Errorf("making a sandbox, for which the kernel must allow unprivileged user namespaces: %w", err)
}

func init() {
	encoded, inside := os.LookupEnv(sandboxVariable)
	if !inside {
		return
	}
	if err := runInSandbox(encoded, os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runInSandbox(encoded, path string, args []string) error {
	var boundary Boundary
	if err := errors.Join(json.Unmarshal([]byte(encoded), &boundary), os.Unsetenv(sandboxVariable)); err != nil {
		return err
	}
	if err := raiseLoopback(); err != nil {
		return sandboxError(err)
	}
	for target, source := range boundary.Files {
		if err := syscall.Mount(source, target, "", syscall.MS_BIND, ""); err != nil {
			return fmt.Errorf("mounting %s on %s: %w", source, target, err)
		}
	}
	upstream, upstreamErr := net.Listen("tcp", boundary.Upstream)
	inward, inwardErr := net.Listen("unix", inwardSocket)
	if err := errors.Join(upstreamErr, inwardErr); err != nil {
		return err
	}
	go loopback.Relay(upstream, func() (net.Conn, error) { return net.Dial("unix", outwardSocket) })
	go loopback.Relay(inward, func() (net.Conn, error) { return net.Dial("tcp", boundary.Serves) })

	cmd := exec.Command(path, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // init runs on the main thread, which lasts.
	return cmd.Run()
}
