package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// condaEnv is a folder of .tools with pinned packages from conda-forge, and from PyPI for what conda-forge lacks.
type condaEnv struct {
	name           string
	packages, pypi []string
}

var stackEnv = condaEnv{name: "conda", packages: []string{
	"etcd=3.4.16",
	"kubernetes-server=1.34.3",
	"kubernetes-client=1.34.3",
	"consul=1.7.3",
	"golangci-lint=2.12.2",
}}

// install returns the path of one of the environment's programs, and first makes the environment if its pins have changed.
func (e condaEnv) install(ctx context.Context, program string) (string, error) {
	prefix := filepath.Join(Root(), ".tools", e.name)
	record := filepath.Join(prefix, "pins")
	pins := strings.Join(slices.Concat(e.packages, e.pypi), " ")
	return filepath.Join(prefix, "bin", program), exclusively(e.name, func() error {
		installed, err := os.ReadFile(record)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if string(installed) == pins {
			return nil
		}
		fmt.Fprintln(os.Stderr, "Installing into .tools:", pins)
		if err := e.create(ctx, prefix); err != nil {
			return err
		}
		return os.WriteFile(record, []byte(pins), 0o644)
	})
}

func (e condaEnv) create(ctx context.Context, prefix string) error {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return errors.New("micromamba is missing: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	create := []string{"create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"}
	_, err := run(ctx, Root(), "micromamba", append(create, e.packages...)...)
	if err != nil || len(e.pypi) == 0 {
		return err
	}
	_, err = run(ctx, Root(), filepath.Join(prefix, "bin", "pip"), append([]string{"install", "--disable-pip-version-check"}, e.pypi...)...)
	return err
}
