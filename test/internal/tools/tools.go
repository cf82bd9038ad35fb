// Package tools installs and finds the programs that the local stack runs.
package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Tool is a program that is installed into .tools on first use.
type Tool struct {
	Name string
	// Variable is the environment variable that names the user's own build.
	Variable string

	install func(ctx context.Context, name string) (path string, err error)
}

// The programs that the project uses.
var (
	Etcd              = Tool{"etcd", "ETCD_BIN", stackEnv.install}
	APIServer         = Tool{"kube-apiserver", "KUBE_APISERVER_BIN", stackEnv.install}
	ControllerManager = Tool{"kube-controller-manager", "KUBE_CONTROLLER_MANAGER_BIN", stackEnv.install}
	Kubectl           = Tool{"kubectl", "KUBECTL_BIN", stackEnv.install}
	Consul            = Tool{"consul", "CONSUL_BIN", stackEnv.install}
	Linter            = Tool{"golangci-lint", "GOLANGCI_LINT_BIN", stackEnv.install}
	Helm              = Tool{"helm", "HELM_BIN", fromReleaseTools}
	Actionlint        = Tool{"actionlint", "ACTIONLINT_BIN", fromReleaseTools}
	Istiod            = Tool{"pilot-discovery", "ISTIOD_BIN", fromIstioModule}
	PilotAgent        = Tool{"pilot-agent", "PILOT_AGENT_BIN", fromIstioModule}

	// Stack is what the local stack and the demo need. All has the tests' and the linters too.
	Stack = []Tool{Etcd, APIServer, ControllerManager, Kubectl, Consul, Istiod}
	All   = slices.Concat(Stack, []Tool{Linter, Actionlint, Helm})
)

// Path returns the absolute path of the program, which it installs if need be.
func (t Tool) Path(ctx context.Context) (string, error) {
	own := os.Getenv(t.Variable)
	if own == "" {
		return t.install(ctx, t.Name)
	}
	path, err := exec.LookPath(own)
	if err != nil {
		return "", fmt.Errorf("%s: %w", t.Variable, err)
	}
	return filepath.Abs(path)
}

// Root returns the top of the checkout. It panics when run from outside one.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "test", "istiod", "go.mod")); err == nil {
			return dir
		}
	}
	panic("the local stack must be run from within the eventing-consul checkout")
})

// ModuleDir returns the folder that holds one of the project's Go dependencies.
func ModuleDir(ctx context.Context, module string) (string, error) {
	if _, err := goCommand(ctx, Root(), "mod", "download", module); err != nil {
		return "", err
	}
	return goCommand(ctx, Root(), "list", "-m", "-f", "{{.Dir}}", module)
}

// Build compiles the named programs of ./cmd and returns the folder that holds them.
func Build(ctx context.Context, names ...string) (string, error) {
	dir := filepath.Join(Root(), ".tools", "product")
	args := []string{"build", "-buildvcs=false", "-o", dir + "/"}
	for _, name := range names {
		args = append(args, "./cmd/"+name)
	}
	return dir, exclusively("product", func() error {
		_, err := goCommand(ctx, Root(), args...)
		return err
	})
}

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("go is missing: install it from https://go.dev/dl/")
	}
	return run(ctx, dir, "go", args...)
}

func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// exclusively holds a file lock during work, as `go test` runs several packages at once.
func exclusively(name string, work func() error) error {
	dir := filepath.Join(Root(), ".tools")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock, err := os.Create(filepath.Join(dir, name+".lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return work()
}
