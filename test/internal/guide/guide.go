// Package guide follows the manual's guides as a reader would, and fails the test where a step does.
package guide

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// stepTimeout only decides how soon a broken test fails.
const stepTimeout = 90 * time.Second

// knStandIn finds the plugin on the PATH, as kn does.
const knStandIn = "#!/bin/sh\ngroup=$1 name=$2\nshift 2\nexec \"kn-$group-$name\" \"$@\"\n"

// ShortResync is a rename that gives a guide's source a resync that a test can wait for.
var ShortResync = []string{"  consul:\n", "  resyncPeriod: 5s\n  consul:\n"}

// PluginFolder builds the plugin once, and returns the folder that holds it.
var PluginFolder = sync.OnceValues(func() (string, error) { return tools.Build(context.Background(), "kn-source-consul") })

// Reader is what stands for the cluster, the namespace and the Consul of the guides' examples.
type Reader struct {
	Kubeconfig string
	Namespace  string
	Consul     *consul.Agent
}

// Guide is a page under docs/guides, with the terminal of someone who follows it.
type Guide struct {
	Reader
	t    *testing.T
	page manual.Page
	dir  string
	// renames are pairs of what the page says and what this test has instead.
	renames []string
	// exports are the variables that earlier steps have set.
	exports string
	// followed has the line numbers of the steps that were taken.
	followed sets.Set[int]
}

// NewTerminal has the programs that the guides use, and no page yet.
func NewTerminal(t *testing.T, reader Reader) *Guide {
	t.Helper()
	g := &Guide{Reader: reader, t: t, dir: t.TempDir()}
	plugin, err := PluginFolder()
	g.must(err)
	links := []string{filepath.Join(plugin, "kn-source-consul"), filepath.Join(tools.Root(), "config")}
	for _, tool := range []tools.Tool{tools.Kubectl, tools.Consul} {
		path, err := tool.Path(g.ctx())
		g.must(err)
		links = append(links, path)
	}
	for _, target := range links {
		g.must(os.Symlink(target, filepath.Join(g.dir, filepath.Base(target))))
	}
	g.save("kn", knStandIn)
	g.save("ca.crt", string(g.Consul.CA.Cert))
	return g
}

// RollOut leaves the bridge and the files that the other guides start from. It needs the Secret of the install guide.
func (g *Guide) RollOut() *Guide {
	g.t.Helper()
	first := g.Borrow("roll-out", ShortResync...)
	first.Follow("1.")
	first.Take(first.Steps("2.")[0])
	first.Edit("sink.yaml", "spec: {exportTo: null}")
	first.Take(first.Steps("2.")[1])
	return first
}

// Open goes on to another page in the same terminal. The test fails at its end unless it has taken every step of that page.
func (g *Guide) Open(name string, renames ...string) *Guide {
	g.t.Helper()
	next := g.Borrow(name, renames...)
	g.t.Cleanup(func() {
		for _, block := range next.page.Blocks {
			if block.IsStep() && !next.followed.Has(block.Line) && !g.t.Failed() {
				g.t.Errorf("%s:%d was not followed", next.page.Path, block.Line)
			}
		}
	})
	return next
}

// Borrow is Open for a page whose first steps another guide builds on.
func (g *Guide) Borrow(name string, renames ...string) *Guide {
	g.t.Helper()
	page, err := manual.Read("docs/guides/" + name + ".md")
	g.must(err)
	renames = append(renames, stack.SampleNamespace, g.Namespace, "https://consul.example:8501", g.Consul.URL())
	return &Guide{Reader: g.Reader, t: g.t, page: page, dir: g.dir, renames: renames, followed: sets.New[int]()}
}

func (g *Guide) save(name, content string) {
	g.t.Helper()
	g.must(os.WriteFile(filepath.Join(g.dir, name), []byte(content), 0o700))
}

// Edit merges a patch into the source or the sink of a saved file.
func (g *Guide) Edit(name, patch string) {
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

// Follow takes all steps under the headings that start with these words.
func (g *Guide) Follow(headings ...string) {
	g.t.Helper()
	for _, heading := range headings {
		for _, block := range g.Steps(heading) {
			g.Take(block)
		}
	}
}

// Steps gives the steps under the headings that start with these words.
func (g *Guide) Steps(heading string) []manual.Block {
	g.t.Helper()
	steps := slices.DeleteFunc(slices.Clone(g.page.Blocks), func(b manual.Block) bool { return !b.IsStep() || !strings.HasPrefix(b.Heading, heading) })
	if len(steps) == 0 {
		g.t.Fatalf("%s has no step under %q", g.page.Path, heading)
	}
	return steps
}

// Shown gives the block under a heading that the reader neither saves nor types.
func (g *Guide) Shown(heading string) string {
	g.t.Helper()
	at := slices.IndexFunc(g.page.Blocks, func(b manual.Block) bool { return !b.IsStep() && strings.HasPrefix(b.Heading, heading) })
	if at < 0 {
		g.t.Fatalf("%s shows nothing under %q", g.page.Path, heading)
	}
	return g.rename(g.page.Blocks[at].Text)
}

func (g *Guide) rename(text string) string { return strings.NewReplacer(g.renames...).Replace(text) }

// Take saves a file, runs a script, or repeats a console's commands until they print what the page shows.
func (g *Guide) Take(block manual.Block) {
	g.t.Helper()
	g.followed.Insert(block.Line)
	text := g.rename(block.Text)
	name, isPart := block.File()
	switch {
	case isPart:
		g.Edit(name, text)
	case name != "":
		g.save(name, text)
	case strings.HasPrefix(text, "export "):
		g.exports += text
	case block.Language == "sh":
		if printed, err := g.Run(g.ctx(), text); err != nil {
			g.t.Fatalf("%s:%d: %v\n%s", g.page.Path, block.Line, err, printed)
		}
	default:
		for _, exchange := range manual.Exchanges(text) {
			ctx := g.ctx()
			g.must(poll.Until(ctx, func() error {
				printed, err := g.Run(ctx, exchange.Command)
				if exchange.Matches(printed) {
					return nil
				}
				time.Sleep(time.Second) // Each try starts a big program.
				return errors.Join(fmt.Errorf("%s:%d: %s printed:\n%s", g.page.Path, block.Line, exchange.Command, printed), err)
			}))
		}
	}
}

// Run gives a script the test's own cluster and Consul, and none of the developer's variables.
func (g *Guide) Run(ctx context.Context, script string) (printed string, err error) {
	cmd := exec.CommandContext(ctx, "sh", "-ec", g.exports+script)
	cmd.Dir, cmd.WaitDelay = g.dir, time.Second
	cmd.Env = []string{
		"PATH=" + g.dir + ":" + os.Getenv("PATH"), "HOME=" + g.dir, "KUBECONFIG=" + g.Kubeconfig,
		"CONSUL_HTTP_ADDR=" + g.Consul.URL(), "CONSUL_CACERT=ca.crt", "CONSUL_HTTP_TOKEN=" + g.Consul.ManagementToken,
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (g *Guide) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *Guide) ctx() context.Context {
	ctx, cancel := context.WithTimeout(g.t.Context(), stepTimeout)
	g.t.Cleanup(cancel)
	return ctx
}
