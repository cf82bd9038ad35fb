//go:build cluster

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// fromManual returns the first block of docs/install.md that has some text.
func fromManual(t *testing.T, text string) string {
	t.Helper()
	page, err := manual.Read("docs/install.md")
	must(t, err)
	i := slices.IndexFunc(page.Blocks, func(b manual.Block) bool { return strings.Contains(b.Text, text) })
	if i < 0 {
		t.Fatalf("%s has no block with %q", page.Path, text)
	}
	return page.Blocks[i].Text
}

// terminal is that of someone who follows the manual: its kubectl and consul reach the cluster under test, and no other.
type terminal struct {
	t   *testing.T
	dir string
}

// newTerminal opens one in a folder that has the checkout's config, and a release as dist.
func newTerminal(t *testing.T, r release) terminal {
	t.Helper()
	s := terminal{t, t.TempDir()}
	links := map[string]string{"dist": string(r), "config": filepath.Join(tools.Root(), "config")}
	for _, tool := range []tools.Tool{tools.Kubectl, tools.Consul} {
		path, err := tool.Path(step(t))
		must(t, err)
		links[tool.Name] = path
	}
	for name, target := range links {
		must(t, os.Symlink(target, filepath.Join(s.dir, name)))
	}
	return s
}

func (s terminal) save(name, content string) {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

// run runs the lines of a script that start with a prefix, and returns what they printed.
func (s terminal) run(script, prefix string) (printed string) {
	s.t.Helper()
	lines := slices.DeleteFunc(strings.Split(script, "\n"), func(line string) bool { return !strings.HasPrefix(line, prefix) })
	if len(lines) == 0 {
		s.t.Fatalf("no line starts with %q:\n%s", prefix, script)
	}
	for _, line := range lines {
		s.t.Log("$", line)
		cmd := exec.CommandContext(step(s.t), "sh", "-c", "exec "+line)
		cmd.Dir, cmd.Env = s.dir, []string{
			"PATH=" + s.dir + ":" + os.Getenv("PATH"), "HOME=" + workDir, "KUBECONFIG=" + cluster.Kubeconfig,
			"CONSUL_HTTP_ADDR=" + shared.consulPort.address, "CONSUL_HTTP_TOKEN=" + shared.consul.ManagementToken,
		}
		out, err := cmd.CombinedOutput()
		if err != nil {
			s.t.Fatalf("%s: %v\n%s", line, err, out)
		}
		printed += string(out)
	}
	return printed
}
