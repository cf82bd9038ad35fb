package compat

import (
	"bytes"
	"cmp"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
)

var (
	pluginFlag     = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(.*)$`)
	pluginAliases  = regexp.MustCompile(`Aliases:\n +(.*)`)
	pluginCommands = regexp.MustCompile(`(?s)Available Commands:(\n.*?)\n\n`)
	pluginCommand  = regexp.MustCompile(`\n  (\S+)`)
	programFlag    = regexp.MustCompile(`(?m)^  (-[\w.-]+)(?: (\w+))?((?:\t.*|\n    \t.*)*)`)
	flagDefault    = regexp.MustCompile(`\(default (.*)\)$`)
)

// samples tell a flag's type by what it refuses, since its help may call the value anything.
var samples = []string{"json", "yaml", "7", "90s", "a=b"}

func TestPluginFlags(t *testing.T) {
	t.Parallel()
	facts := pins.Facts{}
	addCommand(t, facts)
	must(t, pins.Check("plugin.txt", facts))
}

// askPlugin is for asking for help and completions. Neither runs a command.
func askPlugin(t *testing.T, args ...[]string) (out string, ok bool) {
	var text bytes.Buffer
	code := plugin.Run(t.Context(), slices.Concat(args...), genericiooptions.IOStreams{In: &bytes.Buffer{}, Out: &text, ErrOut: &text})
	return text.String(), code == 0
}

func addCommand(t *testing.T, facts pins.Facts, command ...string) {
	group := strings.Join(append([]string{"kn source consul"}, command...), " ")
	help, ok := askPlugin(t, command, []string{"--help"})
	if !ok {
		t.Fatalf("%s has no help: %s", group, help)
	}
	facts.Add(group, "command")
	if aliases := pluginAliases.FindStringSubmatch(help); aliases != nil {
		facts.Add(group, "command", strings.Split(aliases[1], ", ")...)
	}
	// While a command lacks required flags, those are all that it completes.
	if offered, ok := askPlugin(t, []string{"__completeNoDesc"}, command, []string{"-"}); !ok {
		t.Fatalf("%s has no completions: %s", group, offered)
	} else if !strings.Contains(offered, "--help") {
		for _, word := range strings.Fields(offered) {
			if strings.HasPrefix(word, "--") {
				facts.Add(group, "command", "!required="+word)
			}
		}
	}

	_, flags, _ := strings.Cut(help, "\nFlags:")
	own, inherited, _ := strings.Cut(flags, "\nGlobal Flags:")
	for _, flag := range pluginFlag.FindAllStringSubmatch(inherited, -1) {
		facts.Add(group, "inherits", flag[2])
	}
	for _, flag := range pluginFlag.FindAllStringSubmatch(own, -1) {
		if shorthand, name, usage := flag[1], flag[2], flag[3]; name != "--help" {
			facts.Add(group, name, slices.Concat(strings.Fields(shorthand), defaultOf(usage), flagType(t, command, name))...)
		}
	}
	if list := pluginCommands.FindStringSubmatch(help); list != nil {
		for _, sub := range pluginCommand.FindAllStringSubmatch(list[1], -1) {
			if sub[1] != "help" {
				addCommand(t, facts, append(slices.Clone(command), sub[1])...)
			}
		}
	}
}

func flagType(t *testing.T, command []string, flag string) []string {
	if _, ok := askPlugin(t, command, []string{"--help", flag}); ok {
		return []string{"switch"}
	}
	properties := []string{"value"}
	for _, sample := range samples {
		if _, ok := askPlugin(t, command, []string{"--help", flag + "=" + sample}); !ok {
			properties = append(properties, "!not="+sample)
		}
	}
	return properties
}

func defaultOf(usage string) []string {
	if value := flagDefault.FindStringSubmatch(usage); value != nil {
		return []string{"default=" + value[1]}
	}
	return nil
}

func TestProgramFlags(t *testing.T) {
	t.Parallel()
	facts := pins.Facts{}
	for _, name := range []string{"adapter", "sink", "controller"} {
		path := program(t, name)
		ask := func(flag string) string {
			command := exec.CommandContext(step(t), path, flag)
			command.Env = []string{}
			out, err := command.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", command, err, out)
			}
			return string(out)
		}
		for _, flag := range programFlag.FindAllStringSubmatch(ask("--help"), -1) {
			facts.Add(name, flag[1], slices.Concat([]string{cmp.Or(flag[2], "switch")}, defaultOf(flag[3]))...)
		}
		if version := ask("--version"); len(strings.Fields(version)) != 1 {
			t.Errorf("%s --version prints %q, want the version alone", name, version)
		}
	}
	must(t, pins.Check("programs.txt", facts))
}
