// Command stack starts the local stack in the background, and stops it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

var (
	stateDir = filepath.Join(tools.Root(), ".local")
	lockFile = filepath.Join(stateDir, "lock")
	logFile  = filepath.Join(stateDir, "stack.log")
	envFile  = filepath.Join(stateDir, "env")
)

func main() {
	log.SetFlags(0)
	commands := map[string]func(context.Context) error{"up": up, "down": down, "serve": serve}
	if len(os.Args) != 2 || commands[os.Args[1]] == nil {
		log.Fatal("usage: stack up|down")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := commands[os.Args[1]](ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// up runs `stack serve` in a session of its own, and relays its progress until it is ready.
func up(ctx context.Context) error {
	if _, err := consulOptions(); err != nil {
		return err
	}
	if _, err := chosenOutput(); err != nil {
		return err
	}
	if pid, err := serverPID(); err != nil {
		return err
	} else if pid != 0 {
		fmt.Println("The stack is already up. Run `make down` first to change or rebuild it.")
		return nil
	}
	for _, tool := range tools.Stack {
		if _, err := tool.Path(ctx); err != nil {
			return err
		}
	}
	if err := errors.Join(os.RemoveAll(stateDir), os.MkdirAll(stateDir, 0o700)); err != nil {
		return err
	}
	output, err := os.Create(logFile)
	if err != nil {
		return err
	}
	defer output.Close()

	server := exec.Command("/proc/self/exe", "serve")
	server.Stderr, server.SysProcAttr = output, &syscall.SysProcAttr{Setsid: true}
	progress, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = server.Process.Signal(syscall.SIGTERM) })()
	if _, err := io.Copy(os.Stdout, progress); err != nil {
		return err
	}
	if _, err := os.Stat(envFile); err != nil {
		return fmt.Errorf("the stack did not start: %w\n%s", server.Wait(), process.Tail(logFile, 60))
	}
	return nil
}

func down(ctx context.Context) error {
	pid, err := serverPID()
	if err != nil {
		return err
	}
	if pid != 0 {
		if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err = poll.Until(ctx, func() error {
		pid, err := serverPID()
		if pid != 0 {
			return fmt.Errorf("process %d still runs", pid)
		}
		return err
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(stateDir)
}

// serverPID asks the kernel who holds the lock, so it never gives a stale ID. It gives 0 for nobody.
func serverPID() (int, error) {
	file, err := os.Open(lockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock); err != nil || lock.Type == syscall.F_UNLCK {
		return 0, err
	}
	return int(lock.Pid), nil
}
