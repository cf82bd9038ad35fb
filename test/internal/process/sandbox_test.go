package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSandboxHasItsOwnNetworkAndFiles(t *testing.T) {
	dir := t.TempDir()
	outside, inside := filepath.Join(dir, "outside"), filepath.Join(dir, "inside")
	for _, file := range []string{outside, inside} {
		if err := os.WriteFile(file, []byte(filepath.Base(file)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	spec := Spec{Path: "sh", Args: []string{"-c", "readlink /proc/self/ns/net && cat outside"}, Log: filepath.Join(dir, "log")}
	sandbox, err := StartSandbox(spec, Boundary{Upstream: "127.0.0.1:0", Files: map[string]string{outside: inside}})
	if err != nil {
		t.Fatal(err)
	}
	defer sandbox.Stop()
	if code := sandbox.ExitCode(); code != 0 {
		t.Fatalf("exit code %d: %s", code, Tail(spec.Log, 5))
	}

	network, seen, _ := strings.Cut(Tail(spec.Log, 2), "\n")
	if ours, err := os.Readlink("/proc/self/ns/net"); err != nil || network == ours {
		t.Errorf("the program had the network %s, and we have %s (%v)", network, ours, err)
	}
	if ours := Tail(outside, 1); seen != "inside" || ours != "outside" {
		t.Errorf("the program read %q, and we read %q", seen, ours)
	}
}
