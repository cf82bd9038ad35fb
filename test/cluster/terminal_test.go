//go:build cluster

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// The pages whose commands and files the tests use.
const (
	installGuide = "docs/guides/install.md"
	rollOutGuide = "docs/guides/roll-out.md"
	secureGuide  = "docs/guides/secure.md"
	upgradeGuide = "docs/guides/upgrade.md"
	helmGuide    = "docs/guides/helm.md"
)

// fromManual returns the first block of a page that has some text.
func fromManual(t *testing.T, path, text string) manual.Block {
	t.Helper()
	page, err := manual.Read(path)
	must(t, err)
	i := slices.IndexFunc(page.Blocks, func(b manual.Block) bool { return strings.Contains(b.Text, text) })
	if i < 0 {
		t.Fatalf("%s has no block with %q", page.Path, text)
	}
	return page.Blocks[i]
}

// terminal is that of someone who follows the manual: its programs reach the cluster under test, and no other.
type terminal struct {
	t   *testing.T
	dir string
}

// newTerminal opens one in a folder that has the checkout's config, and a release as dist.
func newTerminal(t *testing.T, r release) terminal {
	t.Helper()
	s := terminal{t, t.TempDir()}
	links := map[string]string{"dist": string(r), "config": filepath.Join(tools.Root(), "config")}
	for _, tool := range []tools.Tool{tools.Kubectl, tools.Consul, tools.Helm} {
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

// saveFrom saves the block of a page that starts with a file's name.
func (s terminal) saveFrom(path, name string) {
	s.t.Helper()
	s.save(name, fromManual(s.t, path, "# "+name+"\n").Text)
}

// follow runs the commands of the first block of a page that has some text, and returns what they printed.
// That must have each line of output that the block shows.
func (s terminal) follow(path, text string) (printed string) {
	s.t.Helper()
	block := fromManual(s.t, path, text)
	for line := range strings.Lines(block.Text) {
		command, prompted := strings.CutPrefix(line, "$ ")
		if prompted || block.Language == "sh" {
			printed += s.run(command)
		} else if !strings.Contains(printed, line) {
			s.t.Fatalf("%s:%d shows the output %q, but it was:\n%s", path, block.Line, line, printed)
		}
	}
	return printed
}

func (s terminal) run(command string) string {
	s.t.Helper()
	out, err := s.try(command)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return out
}

func (s terminal) try(command string) (string, error) {
	s.t.Helper()
	// The release has a plugin for this machine only.
	command = strings.Replace(strings.TrimSpace(command), "linux-amd64", runtime.GOOS+"-"+runtime.GOARCH, 1)
	s.t.Log("$", command)
	cmd := exec.CommandContext(step(s.t), "sh", "-c", "exec "+command)
	cmd.Dir, cmd.Env = s.dir, []string{
		"PATH=" + s.dir + ":" + filepath.Join(workDir, ".local", "bin") + ":" + os.Getenv("PATH"), "HOME=" + workDir, "KUBECONFIG=" + cluster.Kubeconfig,
		"CONSUL_HTTP_ADDR=" + shared.consulPort.address, "CONSUL_HTTP_TOKEN=" + shared.consul.ManagementToken,
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}
