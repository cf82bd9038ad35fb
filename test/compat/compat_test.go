// Package compat tests that what was written against an earlier release still works. See testdata/README.md.
package compat

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const module = "github.com/eventingconsul/eventing-consul/"

// patience bounds each wait. It only decides how soon a broken test fails.
const patience = 90 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// step returns a context for one step.
func step(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "go", append([]string{"list", "-buildvcs=false"}, args...)...)
	command.Dir, command.Stderr = tools.Root(), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// dependOn reads the folders of packages that a test doesn't import, so that a change there ends its cached result.
func dependOn(t *testing.T, pattern string) {
	t.Helper()
	for _, name := range goList(t, "-deps", pattern) {
		if folder, ok := strings.CutPrefix(name, module); ok {
			_, err := os.ReadDir(filepath.Join(tools.Root(), folder))
			must(t, err)
		}
	}
}

var build = sync.OnceValues(func() (string, error) { return tools.Build(context.Background(), "adapter", "sink", "controller") })

func program(t *testing.T, name string) string {
	t.Helper()
	dependOn(t, "./cmd/"+name)
	dir, err := build()
	must(t, err)
	return filepath.Join(dir, name)
}

// run starts a program with no variables but these, for as long as the test lasts.
func run(t *testing.T, path string, env ...string) (p *process.Process, log string) {
	t.Helper()
	log = filepath.Join(t.TempDir(), "log")
	p, err := process.Start(process.Spec{Path: path, Env: env, Log: log})
	must(t, err)
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Log(process.Tail(log, 10))
		}
	})
	return p, log
}

func startConsul(t *testing.T, options consul.Options) *consul.Agent {
	t.Helper()
	agent, err := consul.Start(t.Context(), t.TempDir(), options)
	must(t, err)
	t.Cleanup(agent.Stop)
	return agent
}

// writeFile writes a file in a new folder, and returns its path.
func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
