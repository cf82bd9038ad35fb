package plugin

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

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
	add("no-"+name, "Turn off --"+name, false)
	cmd.MarkFlagsMutuallyExclusive(name, "no-"+name)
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

// oneArgument is cobra.ExactArgs(1), with an error that says what the argument is.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
			return fmt.Errorf("'%s' takes one argument: %s", cmd.CommandPath(), what)
		}
		return nil
	}
}

// mustHaveFlag takes the outcome of a call that fails only for a flag which the command lacks.
func mustHaveFlag(err error) {
	if err != nil {
		panic(err)
	}
}
