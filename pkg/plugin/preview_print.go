package plugin

import (
	"fmt"
	"io"
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

func printHosts(w io.Writer, planned map[string]istiosink.Service) {
	var table terminal.Table
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		for _, host := range planned[name].ServiceEntries {
			table.Add(hostRow(host, planned[name].WorkloadEntries)...)
		}
	}
	table.Section(w, "Hosts", hostHeader...)
	if len(table) == 0 {
		fmt.Fprintln(w, "No service would get a host.")
	}
}

// printRemarks tells what is skipped or rewritten. It fails where permissions hide part of the picture.
func printRemarks(w io.Writer, catalogs []catalog, planned map[string]istiosink.Service) error {
	var skipped, problems terminal.Table
	hidden := 0
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		told := map[string]bool{}
		for _, verdict := range planned[name].Verdicts {
			if verdict.Entry == nil {
				skipped.Add(clip(name), clip(verdict.Node), clip(verdict.ID), verdict.Reason, verdict.Message)
				told[verdict.Reason] = true
			}
		}
		for _, p := range planned[name].Problems {
			if !told[p.Reason] {
				problems.Add(clip(name), p.Reason, p.Message)
			}
		}
		for _, c := range catalogs {
			if err := c.Services[name].Err; err != nil {
				problems.Add(clip(name), adapter.ReasonOf(err), err.Error())
				if adapter.ReasonOf(err) == adapter.ReasonInstancesHidden {
					hidden++
				}
			}
		}
	}
	skipped.Section(w, "Skipped", "SERVICE", "NODE", "INSTANCE", "REASON", "MESSAGE")
	problems.Section(w, "Problems", "SERVICE", "REASON", "MESSAGE")
	if hidden > 0 {
		return fmt.Errorf("the preview is incomplete: the token lacks node:read for %d of the services", hidden)
	}
	return nil
}

func istioObjects(planned map[string]istiosink.Service, withNamespace bool) (objects []metav1.Object) {
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		for _, host := range planned[name].ServiceEntries {
			host.SetGroupVersionKind(istio.SchemeGroupVersion.WithKind("ServiceEntry"))
			objects = append(objects, host)
		}
		for _, entry := range planned[name].WorkloadEntries {
			entry.SetGroupVersionKind(istio.SchemeGroupVersion.WithKind("WorkloadEntry"))
			objects = append(objects, entry)
		}
	}
	for _, object := range objects {
		if !withNamespace {
			object.SetNamespace("")
		}
	}
	return objects
}
