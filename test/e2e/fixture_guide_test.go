package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// knStandIn finds the plugin on the PATH, as kn does.
const knStandIn = "#!/bin/sh\ngroup=$1 name=$2\nshift 2\nexec \"kn-$group-$name\" \"$@\"\n"

// guide is a page under docs/guides, with the terminal of someone who follows it.
type guide struct {
	*fixture
	page manual.Page
	dir  string
	// renames are pairs of what the page says and what this test has instead.
	renames []string
	// exports are the variables that earlier steps have set.
	exports string
	// followed has the line numbers of the steps that were taken.
	followed sets.Set[int]
}

// openGuide opens a page in a new terminal.
func (f *fixture) openGuide(name string, renames ...string) *guide {
	f.t.Helper()
	return f.newTerminal().open(name, renames...)
}

// open goes on to another page in the same terminal. The test fails at its end unless it has taken every step of that page.
func (g *guide) open(name string, renames ...string) *guide {
	g.t.Helper()
	next := g.borrow(name, renames...)
	g.t.Cleanup(func() {
		for _, block := range next.page.Blocks {
			if block.IsStep() && !next.followed.Has(block.Line) && !g.t.Failed() {
				g.t.Errorf("%s:%d was not followed", next.page.Path, block.Line)
			}
		}
	})
	return next
}

// borrow is open for a page whose first steps another guide builds on.
func (g *guide) borrow(name string, renames ...string) *guide {
	g.t.Helper()
	page, err := manual.Read("docs/guides/" + name + ".md")
	g.must(err)
	renames = append(renames, stack.SampleNamespace, g.Namespace, "https://consul.example:8501", g.Consul.URL())
	return &guide{fixture: g.fixture, page: page, dir: g.dir, renames: renames, followed: sets.New[int]()}
}

// newTerminal has the programs that the guides use, and no page yet.
func (f *fixture) newTerminal() *guide {
	f.t.Helper()
	g := &guide{fixture: f, dir: f.t.TempDir()}
	plugin, err := pluginFolder()
	f.must(err)
	links := []string{filepath.Join(plugin, "kn-source-consul"), filepath.Join(tools.Root(), "config")}
	for _, tool := range []tools.Tool{tools.Kubectl, tools.Consul} {
		path, err := tool.Path(f.ctx())
		f.must(err)
		links = append(links, path)
	}
	for _, target := range links {
		f.must(os.Symlink(target, filepath.Join(g.dir, filepath.Base(target))))
	}
	g.save("kn", knStandIn)
	g.save("ca.crt", string(f.Consul.CA.Cert))
	return g
}

func (g *guide) save(name, content string) {
	g.t.Helper()
	g.must(os.WriteFile(filepath.Join(g.dir, name), []byte(content), 0o700))
}

// edit merges a patch into the source or the sink of a saved file.
func (g *guide) edit(name, patch string) {
	g.t.Helper()
	objects, err := kube.ParseFile(filepath.Join(g.dir, name))
	g.must(err)
	var documents []string
	for _, object := range objects {
		if kind := object.GetKind(); kind == "ConsulSource" || kind == "IstioSink" {
			g.must(kube.Merge(object, patch))
		}
		document, err := yaml.Marshal(object.Object)
		g.must(err)
		documents = append(documents, string(document))
	}
	g.save(name, strings.Join(documents, "---\n"))
}

// follow takes all steps under the headings that start with these words.
func (g *guide) follow(headings ...string) {
	g.t.Helper()
	for _, heading := range headings {
		for _, block := range g.steps(heading) {
			g.take(block)
		}
	}
}

func (g *guide) steps(heading string) []manual.Block {
	g.t.Helper()
	steps := slices.DeleteFunc(slices.Clone(g.page.Blocks), func(b manual.Block) bool { return !b.IsStep() || !strings.HasPrefix(b.Heading, heading) })
	if len(steps) == 0 {
		g.t.Fatalf("%s has no step under %q", g.page.Path, heading)
	}
	return steps
}

// shown gives the block under a heading that the reader neither saves nor types.
func (g *guide) shown(heading string) string {
	g.t.Helper()
	at := slices.IndexFunc(g.page.Blocks, func(b manual.Block) bool { return !b.IsStep() && strings.HasPrefix(b.Heading, heading) })
	if at < 0 {
		g.t.Fatalf("%s shows nothing under %q", g.page.Path, heading)
	}
	return g.rename(g.page.Blocks[at].Text)
}

func (g *guide) rename(text string) string { return strings.NewReplacer(g.renames...).Replace(text) }

// take saves a file, runs a script, or repeats a console's commands until they print what the page shows.
func (g *guide) take(block manual.Block) {
	g.t.Helper()
	g.followed.Insert(block.Line)
	text := g.rename(block.Text)
	name, isPart := block.File()
	switch {
	case isPart:
		g.edit(name, text)
	case name != "":
		g.save(name, text)
	case strings.HasPrefix(text, "export "):
		g.exports += text
	case block.Language == "sh":
		if printed, err := g.run(g.ctx(), text); err != nil {
			g.t.Fatalf("%s:%d: %v\n%s", g.page.Path, block.Line, err, printed)
		}
	default:
		for _, exchange := range manual.Exchanges(text) {
			g.eventually(func(ctx context.Context) error {
				printed, err := g.run(ctx, exchange.Command)
				if exchange.Matches(printed) {
					return nil
				}
				time.Sleep(time.Second) // Each try starts a big program.
				return errors.Join(fmt.Errorf("%s:%d: %s printed:\n%s", g.page.Path, block.Line, exchange.Command, printed), err)
			})
		}
	}
}

// run gives a script the test's own cluster and Consul, and none of the developer's variables.
func (g *guide) run(ctx context.Context, script string) (printed string, err error) {
	cmd := exec.CommandContext(ctx, "sh", "-ec", g.exports+script)
	cmd.Dir, cmd.WaitDelay = g.dir, time.Second
	cmd.Env = []string{
		"PATH=" + g.dir + ":" + os.Getenv("PATH"), "HOME=" + g.dir, "KUBECONFIG=" + g.stack.Kubeconfig,
		"CONSUL_HTTP_ADDR=" + g.Consul.URL(), "CONSUL_CACERT=ca.crt", "CONSUL_HTTP_TOKEN=" + g.Consul.ManagementToken,
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}
