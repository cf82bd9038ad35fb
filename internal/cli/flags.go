package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/trigger"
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

// parsed adds a flag whose value is checked at once, and used later. A shorthand follows the name after a comma.
func parsed[T any](e *edits, name, usage string, parse func(string) (T, error), set func(*sources.ConsulSource, T)) {
	name, shorthand, _ := strings.Cut(name, ", ")
	e.flags.FuncP(name, shorthand, usage, func(text string) error {
		value, err := parse(strings.TrimSpace(text))
		e.changes = append(e.changes, func(source *sources.ConsulSource) { set(source, value) })
		return err
	})
}

func (e *edits) text(name, usage string, set func(*sources.ConsulSource, string)) {
	parsed(e, name, usage, func(text string) (string, error) { return text, nil }, set)
}

// list adds a flag that can be repeated. Together its values replace the list, and an empty one clears it.
func list[T ~string](e *edits, name, usage string, split func(string) []string, set func(*sources.ConsulSource, []T)) {
	var items []T
	e.flags.Func(name, usage, func(text string) error {
		for _, item := range split(text) {
			if item = strings.TrimSpace(item); item != "" {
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

// toggle adds --name and --no-name, as kn does.
func toggle(cmd *cobra.Command, name, usage string, set func(bool)) {
	add := func(name, usage string, means bool) {
		cmd.Flags().BoolFunc(name, usage, func(text string) error {
			value, err := strconv.ParseBool(text)
			set(value == means)
			return err
		})
	}
	add(name, usage, true)
	add("no-"+name, "The opposite of --"+name, false)
	cmd.MarkFlagsMutuallyExclusive(name, "no-"+name)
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

var sinkPrefixes = map[string]duckv1.KReference{
	"broker":    {APIVersion: trigger.APIVersion, Kind: "Broker"},
	"channel":   {APIVersion: "messaging.knative.dev/v1", Kind: "Channel"},
	"ksvc":      {APIVersion: "serving.knative.dev/v1", Kind: "Service"},
	"svc":       {APIVersion: "v1", Kind: "Service"},
	"service":   {APIVersion: "v1", Kind: "Service"},
	"istiosink": {APIVersion: "sinks.knative.dev/v1alpha1", Kind: "IstioSink"},
}

// parseSink reads kn's notation, in which a bare name is a Knative Service.
func parseSink(text string) (duckv1.Destination, error) {
	if strings.Contains(text, "://") {
		uri, err := apis.ParseURL(text)
		if err != nil || uri.Host == "" || uri.Scheme != "http" && uri.Scheme != "https" {
			return duckv1.Destination{}, errors.New("a URL must be http or https, with a host")
		}
		return duckv1.Destination{URI: uri}, nil
	}
	parts := strings.Split(text, ":")
	if len(parts) == 1 {
		parts = []string{"ksvc", text}
	}
	ref, known := sinkPrefixes[strings.ToLower(parts[0])]
	if !known || len(parts) > 3 || slices.Contains(parts, "") {
		return duckv1.Destination{}, errors.New("must be a URL or kind:name[:namespace], where kind is broker, channel, ksvc, svc or istiosink")
	}
	if ref.Name = strings.TrimSpace(parts[1]); len(parts) == 3 {
		ref.Namespace = strings.TrimSpace(parts[2])
	}
	return duckv1.Destination{Ref: &ref}, nil
}

// formatSink writes what parseSink reads, where it can.
func formatSink(sink duckv1.Destination) string {
	ref := sink.Ref
	if ref == nil {
		return sink.URI.URL().Redacted()
	}
	prefix := strings.ToLower(ref.Kind)
	if ref.Kind == "Service" {
		if prefix = "ksvc"; ref.APIVersion == "v1" {
			prefix = "svc"
		}
	}
	return strings.TrimSuffix(prefix+":"+ref.Name+":"+ref.Namespace, ":")
}

// parseDuration also takes plain seconds, as kn does.
func parseDuration(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, errors.New("must be a duration above 0, such as 90s or 5m")
	}
	return duration, nil
}

// outputFlag adds -o, with a choice of formats. The result is empty until one is chosen.
func outputFlag(cmd *cobra.Command, formats ...string) *string {
	chosen, choice := new(""), strings.Join(formats, " or ")
	cmd.Flags().FuncP("output", "o", "Output `format`: "+choice, func(text string) error {
		if *chosen = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(formats, *chosen) {
			return fmt.Errorf("must be %s", choice)
		}
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return chosen
}
