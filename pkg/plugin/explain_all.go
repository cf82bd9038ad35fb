package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// A change that is on its way to the mesh is no fault. So what differs is looked at again, for as long as that clears some of it.
const (
	auditPasses = 3
	auditRest   = 1500 * time.Millisecond
)

// audit is the outcome of explain --all, and its JSON.
type audit struct {
	// Compared counts the services that have entries, or should.
	Compared  int         `json:"compared"`
	Differing []differing `json:"differing"`
	Unchecked []unchecked `json:"unchecked"`
	Notes     []string    `json:"notes"`
	// Findings are the faults of the bridge's own parts, which may yet have to cause a difference.
	Findings []string `json:"findings,omitempty"`
}

type differing struct {
	Service     string   `json:"service"`
	Sink        string   `json:"sink"`
	Differences []string `json:"differences"`
}

// unchecked has no service where it stands for a whole source or sink.
type unchecked struct {
	Service string `json:"service,omitempty"`
	Sink    string `json:"sink"`
	Reason  string `json:"reason"`
}

// auditor compares all of Consul with the mesh, for explain --all.
type auditor struct{ *explainer }

func (a auditor) run(ctx context.Context, format string) error {
	all, err := a.Sinks.List(ctx, a.Namespace, "")
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return fmt.Errorf("the namespace %q has no IstioSink: use -n to name the IstioSink's namespace", a.Namespace)
	}
	a.sinks = all
	total := audit{Differing: []differing{}, Unchecked: []unchecked{}}
	bar := terminal.NewProgress(a.ErrOut)
	for _, sink := range all {
		p := &path{explainer: a.explainer}
		p.follow(ctx, &mesh{inventory: &inventory{sink: sink}})
		found, err := a.auditSink(ctx, sink, bar)
		bar.Clear()
		if err != nil {
			return err
		}
		total.Compared += found.Compared
		total.Differing = append(total.Differing, found.Differing...)
		total.Unchecked = append(total.Unchecked, found.Unchecked...)
	}
	total.Notes = append([]string{}, a.notes...)
	total.Findings = a.findings
	if err := a.printAudit(total, format); err != nil {
		return err
	}
	switch {
	case len(total.Differing) > 0:
		return fmt.Errorf("the mesh differs from Consul in %d of %d services", len(total.Differing), total.Compared)
	case len(total.Findings) > 0:
		return errors.New("the mesh may not follow Consul: see the findings")
	case len(total.Unchecked) > 0:
		return fmt.Errorf("%d services match in Consul and the mesh, but not everything could be compared", total.Compared)
	}
	return nil
}

func (a auditor) auditSink(ctx context.Context, sink *sinks.IstioSink, bar *terminal.Progress) (found audit, err error) {
	found, err = a.auditOnce(ctx, sink, bar)
	if err != nil {
		return found, err
	}
	before := 0
	for pass := 1; pass < auditPasses && len(found.Differing) > 0 && len(found.Differing) != before; pass++ {
		bar.Show(fmt.Sprintf("Looking again at %d services", len(found.Differing)), 0, 0)
		select {
		case <-time.After(auditRest):
		case <-ctx.Done():
			return found, ctx.Err()
		}
		again, err := a.auditOnce(ctx, sink, bar)
		if err != nil {
			return found, err
		}
		earlier := sets.New[string]()
		for _, d := range found.Differing {
			earlier.Insert(d.Service)
		}
		before = earlier.Len()
		for _, u := range found.Unchecked {
			earlier.Insert(u.Service)
		}
		again.Differing = slices.DeleteFunc(again.Differing, func(d differing) bool { return !earlier.Has(d.Service) && !earlier.Has("") })
		found = again
	}
	return found, nil
}

func (a auditor) auditOnce(ctx context.Context, sink *sinks.IstioSink, bar *terminal.Progress) (found audit, _ error) {
	skip := func(service string, why error) {
		found.Unchecked = append(found.Unchecked, unchecked{Service: service, Sink: sink.Name, Reason: why.Error()})
	}
	catalogs, ways := a.readWholeSources(ctx, sink, bar, skip)
	if len(catalogs) == 0 {
		return found, nil
	}
	bar.Show("Reading the mesh", 0, 0)
	inv, err := readInventory(ctx, a.explainer, sink)
	if err != nil {
		return found, err
	}
	entries, err := readEntries(ctx, a.explainer, inv, "")
	if err != nil {
		return found, err
	}
	if inv.unsaved != nil {
		skip("", inv.unsaved)
		return found, nil
	}

	for _, namespace := range inv.namespaces {
		checkMeshConfig(ctx, a.explainer, namespace, isServed(sink))
	}

	meshes := map[string]*mesh{}
	services := sets.KeySet(inv.hosts).Union(sets.KeySet(entries)).Union(sets.KeySet(inv.claims))
	for _, c := range catalogs {
		services = services.Union(sets.KeySet(c.Services))
	}
	for service := range services {
		meshes[service] = inv.meshOf(service, entries[service])
		for _, c := range catalogs {
			if !meshes[service].has(c.Source) && ways[c.Source].takenBy(service) != "" {
				delete(c.Services, service)
			}
		}
	}
	comparison, err := inv.preview(slices.Collect(maps.Values(meshes)), catalogs)
	if err != nil {
		skip("", fmt.Errorf("its spec is invalid: %w", err))
		return found, nil
	}
	for i, service := range sets.List(services) {
		bar.Show("Comparing", i, services.Len())
		m := meshes[service]
		planned := comparison.Planned[service]
		if why := m.whyUnjudged(catalogs); why != nil {
			skip(service, why)
			continue
		}
		if len(m.hosts)+len(m.entries)+len(planned.WorkloadEntries)+len(planned.ServiceEntries) == 0 {
			continue // It is another sink's, or the mapping leaves it out.
		}
		one := &explainer{app: a.app, Cluster: a.Cluster}
		comparer{one}.findDifferences(m, catalogs, planned)
		found.Compared++
		if len(one.findings) > 0 {
			found.Differing = append(found.Differing, differing{Service: service, Sink: sink.Name, Differences: one.findings})
		}
	}
	return found, nil
}

// readWholeSources gives the catalogs that can be read, and the way of each source's events.
func (a auditor) readWholeSources(ctx context.Context, sink *sinks.IstioSink, bar *terminal.Progress, skip func(string, error)) (catalogs []catalog, ways map[string]way) {
	ways = map[string]way{}
	for _, listed := range sink.Spec.Sources {
		name := listed.In(sink.Namespace)
		s, err := a.Sources.Get(ctx, name.Namespace, name.Name)
		read := catalog{Source: name.String()}
		if err == nil {
			read.Catalog, err = a.consul().readAll(ctx, s, func(done, total int) { bar.Show("Reading "+name.String(), done, total) })
		}
		if err != nil {
			skip("", fmt.Errorf("this machine can't read Consul for ConsulSource %s: %w", name, hint(err)))
			continue
		}
		ways[read.Source], err = wayOf(ctx, a.explainer, s, sink)
		if err != nil {
			a.note("The Triggers for %s can't be read, so this sink is assumed to get all of its services: %v", name, err)
		}
		catalogs = append(catalogs, read)
	}
	return catalogs, ways
}

func (a auditor) printAudit(total audit, format string) error {
	if format == "json" {
		return printJSON(a.Out, total)
	}
	terminal.Linef(a.Out, "Compared %d services of Consul with the mesh.", total.Compared)
	var differences, skipped terminal.Table
	for _, d := range total.Differing {
		first := d.Differences[0]
		if more := len(d.Differences) - 1; more > 0 {
			first += fmt.Sprintf(" (and %d more)", more)
		}
		differences.Add(clip(d.Service), d.Sink, first)
	}
	for _, u := range total.Unchecked {
		skipped.Add(cmp.Or(clip(u.Service), "*"), u.Sink, u.Reason)
	}
	differences.Section(a.Out, "Services that differ", "SERVICE", "SINK", "DIFFERENCE")
	skipped.Section(a.Out, "Not compared", "SERVICE", "SINK", "REASON")
	a.printLines("Notes", total.Notes)
	a.printLines("Findings", total.Findings)
	if len(differences)+len(skipped)+len(total.Findings) == 0 {
		fmt.Fprintln(a.Out, "\nFound no difference.")
	}
	return nil
}
