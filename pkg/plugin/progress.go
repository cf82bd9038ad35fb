package plugin

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// target is an object that a command has dealt with.
type target struct {
	kind            cluster.Resource
	namespace, name string
}

// waiting is whether to wait for Ready, and for how long.
type waiting struct {
	*app
	enabled bool
	timeout time.Duration
}

func waitFlags(a *app, cmd *cobra.Command) *waiting {
	w := &waiting{app: a, enabled: true, timeout: 2 * time.Minute}
	toggle(cmd, "wait", "Wait until the resources are Ready (the default)", func(on bool) { w.enabled = on })
	cmd.Flags().Func("wait-timeout", "How long to wait, in seconds or as a `duration` (default 2m)", func(text string) (err error) {
		w.timeout, err = parseDuration(text)
		return err
	})
	return w
}

func (w *waiting) until(ctx context.Context, targets ...target) error {
	if !w.enabled {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	began := time.Now()
	for _, t := range targets {
		tell := func(news string) {
			terminal.Linef(w.Out, "%6.1fs %s '%s' %s", time.Since(began).Seconds(), t.kind.Name, t.name, news)
		}
		if err := t.kind.WaitReady(ctx, t.namespace, t.name, func(why string) { tell("waits: " + why) }); err != nil {
			return err
		}
		tell("is Ready.")
	}
	return nil
}
