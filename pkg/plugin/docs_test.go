package plugin

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

var (
	// A command starts a line, perhaps after a prompt, or a code span.
	commandLine = regexp.MustCompile("(?m)^[ \t]*(?:\\$ )?kn source consul\\b(.*)$|`kn source consul\\b([^`]*)`")
	shellWord   = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	unquote     = strings.NewReplacer(`'`, "", `"`, "")
)

// parse does all that running would, up to the command's own work.
func parse(line string) error {
	args := []string{}
	for _, word := range shellWord.FindAllString(line, -1) {
		if strings.ContainsAny(word[:1], "#|>&;") {
			break
		}
		args = append(args, unquote.Replace(word))
	}
	streams := genericiooptions.NewTestIOStreamsDiscard()
	root := NewCommand(streams)
	for _, cmd := range root.Commands() {
		cmd.RunE = func(*cobra.Command, []string) error { return nil }
	}
	root.SetArgs(args)
	return root.Execute()
}

func checkCommands(t *testing.T, where, text string) (count int) {
	t.Helper()
	for _, match := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
		line := match[1]
		// Prose may name a command without its arguments.
		if words := strings.Fields(strings.ReplaceAll(match[2], "…", "")); len(words) == 1 {
			line = words[0] + " --help"
		} else if len(words) > 1 {
			line = match[2]
		}
		count++
		if err := parse(line); err != nil {
			t.Errorf("%s: %s: %v", where, strings.TrimSpace(match[0]), err)
		}
	}
	return count
}

func TestCommandsInTheManualParse(t *testing.T) {
	count := 0
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../docs/*/*.md"} {
		pages, _ := filepath.Glob(pattern)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(string(text), "<!-- This page is generated from pkg/plugin ") {
				continue // It has the usage lines, and examples that the next test parses.
			}
			count += checkCommands(t, page, string(text))
		}
	}
	if count == 0 {
		t.Error("found no command in the manual")
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := NewCommand(genericiooptions.NewTestIOStreamsDiscard())
	for _, cmd := range append(root.Commands(), root) {
		if checkCommands(t, cmd.Name(), cmd.Example) == 0 {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}

func TestParseRefusesMistakes(t *testing.T) {
	for _, line := range []string{"prevew", "prevew --help", "preview --adddress x", "explain", "create c", "update c --sink nothing:x"} {
		if parse(line) == nil {
			t.Errorf("%q parses", line)
		}
	}
}
