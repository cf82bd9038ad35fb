package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// statusPause lets a burst of changes cost one look at the status.
const statusPause = 100 * time.Millisecond

func watchCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Print Consul's changes live, as the events that a Trigger would see",
		Long: `Print Consul's changes live, as the events that a Trigger would see. Each service is printed once, and then whenever it
changes. This reads Consul from this machine. It needs no cluster, and sends no events.`,
		Example: `  # Print services as they change
  kn source consul watch --address localhost:8500

  # Also watch the keys under config/, and print each whole CloudEvent as a line of JSON
  kn source consul watch --key-prefix config/ -o json`,
		Args: cobra.NoArgs,
	}
	input := localFlags(a, cmd)
	output := outputFlag(cmd, "json")
	addWatchFlags(input.edits, cmd)
	repeats := cmd.Flags().Bool("repeats", false, "Also print the service.synced and catalog.listed events that resend unchanged state")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return watchConsul(cmd.Context(), input, &eventPrinter{out: a.Out, json: *output == "json", repeats: *repeats, first: map[string]string{}})
	}
	return cmd
}

func watchConsul(ctx context.Context, l *local, printer *eventPrinter) error {
	set, err := l.read()
	if err != nil {
		return err
	}
	all, err := l.sources(set)
	if err != nil {
		return err
	}
	if len(all) > 1 {
		return fmt.Errorf("the files have %d ConsulSources, but watch takes only one", len(all))
	}
	s := all[0]
	watching, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watcher, err := l.newAdapter(s, func(_ context.Context, e event.Event) error {
		if overrides := s.Spec.CloudEventOverrides; overrides != nil {
			for name, value := range overrides.Extensions {
				e.SetExtension(name, value)
			}
		}
		if err := printer.print(e); err != nil {
			stop(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	status := statusPrinter{out: l.ErrOut}
	var work sync.WaitGroup
	work.Go(func() {
		for seen := range watcher.Statuses(watching, statusPause) {
			if err := status.print(seen); err != nil {
				stop(hint(err))
			}
		}
	})
	watcher.Run(watching)
	work.Wait()
	if ctx.Err() != nil {
		return nil // An interrupt is how a watch ends.
	}
	return context.Cause(watching)
}

// statusPrinter tells when silence doesn't mean that nothing changes.
type statusPrinter struct {
	out       io.Writer
	connected bool
	// failures are by their text. skipped are services, and warnings reasons: each of those is told only the first time.
	failures, skipped, warnings logonce.Set[string]
}

// print fails where Consul has never answered, since the adapter would try a mistyped address for ever.
func (p *statusPrinter) print(status adapter.Status) error {
	if status.Datacenter == "" {
		return status.Err
	}
	if !p.connected {
		p.connected = true
		terminal.Linef(p.out, "Watching the datacenter %s at %s.", status.Datacenter, status.Address)
	}
	p.printFailure(status.Err)
	for _, skipped := range status.Problems {
		if p.skipped.Begin(skipped.Service) {
			terminal.Linef(p.out, "Skipping the service %s: %s", skipped.Service, skipped.Message)
		}
	}
	for _, warning := range status.Warnings {
		if reason := adapter.ReasonOf(warning); p.warnings.Begin(reason) {
			terminal.Linef(p.out, "Warning (%s): %v", reason, warning)
		}
	}
	return nil
}

func (p *statusPrinter) printFailure(err error) {
	if err == nil {
		if ended := p.failures.EndAllBut(); len(ended) > 0 {
			terminal.Linef(p.out, "Consul can be read again.")
		}
		return
	}
	p.failures.EndAllBut(err.Error())
	if p.failures.Begin(err.Error()) {
		terminal.Linef(p.out, "Can't read all of Consul (%s): %v", adapter.ReasonOf(err), err)
	}
}

// eventPrinter prints events, one a line.
type eventPrinter struct {
	json, repeats bool

	mu  sync.Mutex
	out io.Writer
	// first has the sequence of the first event about each service, and of the first listing.
	first map[string]string
}

func (p *eventPrinter) print(e event.Event) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.repeats && p.isRepeat(e) {
		return nil
	}
	line, err := summarize(e)
	if p.json {
		var data []byte
		data, err = terminal.JSON(e)
		line = string(data)
	}
	_, writeErr := fmt.Fprintln(p.out, line)
	return errors.Join(err, writeErr)
}

func (p *eventPrinter) isRepeat(e event.Event) bool {
	if !events.IsServiceType(e.Type()) && e.Type() != events.TypeCatalogListed {
		return false
	}
	sequence := fmt.Sprint(e.Extensions()[events.ExtensionSequence])
	if _, seen := p.first[e.Subject()]; !seen {
		p.first[e.Subject()] = sequence
	}
	return (e.Type() == events.TypeServiceSynced || e.Type() == events.TypeCatalogListed) && p.first[e.Subject()] != sequence
}

func summarize(e event.Event) (line string, err error) {
	detail := clip(string(e.Data()))
	switch {
	case events.IsServiceType(e.Type()):
		var service events.Service
		err = e.DataAs(&service)
		detail = fmt.Sprintf("health=%v instances=%d", e.Extensions()[events.ExtensionHealth], len(service.Instances))
		for _, change := range service.Changes[:min(len(service.Changes), endpointsShown)] {
			what := string(change.Kind)
			if change.Kind == events.HealthChanged {
				what = fmt.Sprintf("%s -> %s", change.From, change.To)
			}
			detail += fmt.Sprintf("; %s on %s: %s", clip(change.ID), clip(change.Node), what)
		}
		if more := len(service.Changes) - endpointsShown; more > 0 {
			detail += fmt.Sprintf("; and %d more", more)
		}
	case e.Type() == events.TypeCatalogListed:
		var listing events.Listing
		err = e.DataAs(&listing)
		detail = fmt.Sprintf("services=%d", len(listing.Services))
	}
	at := e.Time().Local().Format(time.TimeOnly)
	return terminal.Inert(strings.TrimSpace(fmt.Sprintf("%s  %-39s  %-16s  %s", at, e.Type(), clip(e.Subject()), detail))), err
}
