// Package cli_test tests the plugin's commands against a real Consul and, where they need one, a real API server.
package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CONSUL_HTTP_") || strings.HasPrefix(name, "CONSUL_C") {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
	stopCluster()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startConsul(t *testing.T, options consul.Options, instances ...consul.Instance) *consul.Agent {
	t.Helper()
	agent, err := consul.Start(t.Context(), t.TempDir(), options)
	must(t, err)
	t.Cleanup(agent.Stop)
	must(t, agent.Register(t.Context(), instances...))
	return agent
}

func instance(service string, n int, tags ...string) consul.Instance {
	return consul.Instance{Service: service, ID: fmt.Sprint("i", n), Node: fmt.Sprint("n", n), Address: fmt.Sprint("192.0.2.", n), Port: 8080, Tags: tags}
}

func saved(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// screen is what a command has printed so far.
type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// shows wants each pattern to match, except those that start with "!".
func (s *screen) shows(patterns ...string) error {
	text := s.String()
	for _, pattern := range append(patterns, `![\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]`) {
		expression, absent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+expression).MatchString(text) == absent {
			return fmt.Errorf("want %s in:\n%s", pattern, text)
		}
	}
	return nil
}

func (s *screen) await(t *testing.T, patterns ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, poll.Until(ctx, func() error { return s.shows(patterns...) }))
}

func run(t *testing.T, exitCode int, args ...string) *screen {
	t.Helper()
	out := &screen{}
	if got := plugin.Run(t.Context(), args, genericiooptions.IOStreams{Out: out, ErrOut: out}); got != exitCode {
		t.Fatalf("%q: exit code %d, want %d:\n%s", args, got, exitCode, out)
	}
	return out
}
