package tools

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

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

// IstiodModuleDir returns the folder that holds one of istiod's Go dependencies.
func IstiodModuleDir(ctx context.Context, module string) (string, error) {
	dir := filepath.Join(Root(), "test", "istiod")
	if _, err := goCommand(ctx, dir, "mod", "download", module); err != nil {
		return "", err
	}
	return goCommand(ctx, dir, "list", "-m", "-f", "{{.Dir}}", module)
}
