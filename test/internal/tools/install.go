package tools

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var condaPackages = []string{
	"etcd=3.4.16",
	"kubernetes-server=1.34.3",
	"kubernetes-client=1.34.3",
	"consul=1.7.3",
	"golangci-lint=2.12.2",
}

func fromConda(ctx context.Context, name string) (string, error) {
	prefix := filepath.Join(Root(), ".tools", "conda")
	return filepath.Join(prefix, "bin", name), exclusively("conda", func() error {
		if hasCondaPackages(prefix) {
			return nil
		}
		if _, err := exec.LookPath("micromamba"); err != nil {
			return errors.New("micromamba is missing: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")
		}
		fmt.Fprintln(os.Stderr, "Installing into .tools:", strings.Join(condaPackages, " "))
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		args := []string{"create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"}
		_, err := run(ctx, Root(), "micromamba", append(args, condaPackages...)...)
		return err
	})
}

func hasCondaPackages(prefix string) bool {
	for _, pin := range condaPackages {
		record := strings.Replace(pin, "=", "-", 1) + "-*.json"
		if found, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", record)); len(found) == 0 {
			return false
		}
	}
	return true
}

func fromIstioModule(ctx context.Context, name string) (string, error) {
	module := filepath.Join(Root(), "test", "istiod")
	path := filepath.Join(Root(), ".tools", "bin", name)
	return path, exclusively(name, func() error {
		if isPinnedBuild(path, module) {
			return nil
		}
		fmt.Fprintf(os.Stderr, "Building Istio's %s into .tools; this happens once and can take several minutes\n", name)
		// Istio's releases also leave out Envoy's validators, which are a tenth of the source.
		// Its programs get the same flags, so that they share compiled packages.
		_, err := goCommand(ctx, module, "build", "-tags", "disable_pgv", "-ldflags=-w", "-o", path, "istio.io/istio/pilot/cmd/"+name)
		return err
	})
}

// isPinnedBuild reports whether the program was built from the version that the module requires.
func isPinnedBuild(program, module string) bool {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return false
	}
	pins, err := os.ReadFile(filepath.Join(module, "go.mod"))
	return err == nil && strings.Contains(string(pins), info.Main.Path+" "+info.Main.Version)
}
