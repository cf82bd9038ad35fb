package plugin

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// edits records what the flags ask for as changes to a source, so that an update touches nothing else.
type edits struct {
	flags   *pflag.FlagSet
	changes []func(*sources.ConsulSource)
}

func (e *edits) apply(source *sources.ConsulSource) {
	for _, change := range e.changes {
		change(source)
	}
}

// parsedFlag adds a flag whose value is checked at once, and used later. A shorthand follows the name after a comma.
func parsedFlag[T any](e *edits, name, usage string, parse func(string) (T, error), set func(*sources.ConsulSource, T)) {
	name, shorthand, _ := strings.Cut(name, ", ")
	e.flags.FuncP(name, shorthand, usage, func(text string) error {
		value, err := parse(strings.TrimSpace(text))
		e.changes = append(e.changes, func(source *sources.ConsulSource) { set(source, value) })
		return err
	})
}

func (e *edits) text(name, usage string, set func(*sources.ConsulSource, string)) {
	parsedFlag(e, name, usage, func(text string) (string, error) { return text, nil }, set)
}

// listFlag adds a flag that can be repeated. Together its values replace the list, and an empty one clears it.
func listFlag[T ~string](e *edits, name, usage string, split func(string) []string, set func(*sources.ConsulSource, []T)) {
	var items []T
	e.flags.Func(name, usage, func(text string) error {
		for _, item := range split(text) {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, T(item))
			}
		}
		e.changes = append(e.changes, func(source *sources.ConsulSource) { set(source, items) })
		return nil
	})
}

func atCommas(text string) []string { return strings.Split(text, ",") }
func whole(text string) []string    { return []string{text} }

func (e *edits) toggle(cmd *cobra.Command, name, usage string, set func(*sources.ConsulSource, bool)) {
	toggle(cmd, name, usage, func(on bool) {
		e.changes = append(e.changes, func(source *sources.ConsulSource) { set(source, on) })
	})
}

// entry is key=value, or key- to remove the key.
type entry struct {
	key, value string
	remove     bool
}

func parseEntry(text string) (entry, error) {
	key, value, set := strings.Cut(text, "=")
	remove := false
	if !set {
		key, remove = strings.CutSuffix(key, "-")
	}
	if key == "" || !set && !remove {
		return entry{}, errors.New("must be key=value, or key- to remove one")
	}
	return entry{key: strings.TrimSpace(key), value: value, remove: remove}, nil
}

func (e entry) applyTo(entries map[string]string) map[string]string {
	if e.remove {
		delete(entries, e.key)
		return entries
	}
	if entries == nil {
		entries = map[string]string{}
	}
	entries[e.key] = e.value
	return entries
}
