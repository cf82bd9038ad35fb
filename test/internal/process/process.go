// Package process runs child programs that log to a file and die with their parent.
package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const startTimeout = 3 * time.Minute

// Spec describes a program to run.
type Spec struct {
	Path string
	Args []string
	// Env is the whole environment: nothing is inherited, so that the user's settings can't leak in.
	Env []string
	// Log is the file that output is appended to. Its folder is the working directory.
	Log string
	// Network, if set, is the network namespace to run in.
	Network *Network

	// name is what errors call the program, where that is not Path's last element.
	name string
	// namespaces are clone flags. With any, the program is root in a user namespace of its own.
	namespaces uintptr
}

// Process is a program that was started.
type Process struct {
	spec Spec
	cmd  *exec.Cmd
	done chan struct{}
}

// Start starts a program.
func Start(spec Spec) (*Process, error) {
	if err := os.MkdirAll(filepath.Dir(spec.Log), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(spec.Log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(spec.Path, spec.Args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, spec.Env...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Dir(spec.Log), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if spec.namespaces != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | spec.namespaces
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}

	p := &Process{spec: spec, cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go p.run(started)
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Process) run(started chan<- error) {
	defer close(p.done)
	// Pdeathsig fires when the starting thread ends, so keep that thread for the child's lifetime.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var err error
	if p.spec.Network != nil {
		err = p.spec.Network.within(p.cmd.Start)
	} else {
		err = p.cmd.Start()
	}
	started <- err
	if err == nil {
		_ = p.cmd.Wait() // ExitCode has the outcome.
	}
}

// PID returns the process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Network returns the namespace that the process was started in, if any.
func (p *Process) Network() *Network { return p.spec.Network }

// Done is closed once the process has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for the exit and returns its code, or -1 after a signal.
func (p *Process) ExitCode() int {
	<-p.done
	return p.cmd.ProcessState.ExitCode()
}

// Kill sends SIGKILL and waits for the exit. It does nothing on a nil Process.
func (p *Process) Kill() {
	if p == nil {
		return
	}
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.done
}

// Terminate sends SIGTERM, and SIGKILL when the grace period or ctx ends.
func (p *Process) Terminate(ctx context.Context, grace time.Duration) {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It may have exited already.
	select {
	case <-p.done:
	case <-ctx.Done():
	case <-time.After(grace):
	}
	p.Kill()
}

// WaitReady polls ready until it passes. It fails, with the end of the log, if the program exits first.
func (p *Process) WaitReady(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	go func() {
		select {
		case <-p.done:
			cancel()
		case <-ctx.Done():
		}
	}()
	if err := poll.Until(ctx, func() error { return ready(ctx) }); err != nil {
		return fmt.Errorf("%s did not start: %w\n%s", cmp.Or(p.spec.name, filepath.Base(p.spec.Path)), err, Tail(p.spec.Log, 20))
	}
	return nil
}

// Tail returns the last lines of a log file, or the reason that it can't be read.
func Tail(path string, lines int) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	all := strings.Split(strings.TrimSpace(string(data)), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}
