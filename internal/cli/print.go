package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/eventingconsul/eventing-consul/internal/cli/survey"
	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/sink/plan"
)

func printHosts(w io.Writer, planned map[string]plan.Service) {
	var table terminal.Table
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		for _, host := range planned[name].Hosts {
			table.Add(hostRow(host.Entry, planned[name].Entries)...)
		}
	}
	if table.Print(w, hostHeader...); len(table) == 0 {
		fmt.Fprintln(w, "No service would get a host.")
	}
}

var hostHeader = []string{"HOST", "PORTS", "PROTOCOLS", "RESOLUTION", "ENDPOINTS"}

const endpointsShown = 3

func hostRow(host *istio.ServiceEntry, entries []*istio.WorkloadEntry) []string {
	var ports, protocols, endpoints []string
	for _, port := range host.Spec.Ports {
		ports, protocols = append(ports, fmt.Sprint(port.Number)), append(protocols, port.Protocol)
	}
	if selector := host.Spec.WorkloadSelector; selector == nil {
		endpoints = host.Spec.Addresses
	} else if len(ports) > 0 {
		selects := labels.SelectorFromValidatedSet(selector.Labels)
		for _, entry := range entries {
			if selects.Matches(labels.Set(entry.Spec.Labels)) {
				endpoints = append(endpoints, hostPort(entry.Spec.Address, int(entry.Spec.Ports[host.Spec.Ports[0].Name])))
			}
		}
	}
	shown := strings.Join(endpoints[:min(len(endpoints), endpointsShown)], ", ")
	if more := len(endpoints) - endpointsShown; more > 0 {
		shown += fmt.Sprintf(" and %d more", more)
	}
	return []string{
		strings.Join(host.Spec.Hosts, ","), strings.Join(ports, ","), strings.Join(protocols, ","),
		host.Spec.Resolution.String(), cmp.Or(shown, "none"),
	}
}

// printRemarks tells what is skipped or rewritten. It fails where permissions hide part of the picture.
func printRemarks(w io.Writer, catalogs []survey.Catalog, planned map[string]plan.Service) error {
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
		for _, catalog := range catalogs {
			if fault := catalog.Services[name].Fault; fault != nil {
				problems.Add(clip(name), consul.ReasonOf(fault), fault.Error())
				if errors.Is(fault, survey.ErrHidden) {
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

// clip keeps one long name from widening a whole column.
func clip(text string) string {
	if short := fmt.Sprintf("%.100s", text); short != text {
		return short + "..."
	}
	return text
}

func istioObjects(planned map[string]plan.Service, withNamespace bool) (objects []metav1.Object) {
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		for _, host := range planned[name].Hosts {
			host.Entry.SetGroupVersionKind(istio.SchemeGroupVersion.WithKind("ServiceEntry"))
			objects = append(objects, host.Entry)
		}
		for _, entry := range planned[name].Entries {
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

// printObjects prints what kubectl apply takes: YAML documents, or a JSON List.
func printObjects(w io.Writer, format string, objects []metav1.Object) error {
	items := make([]map[string]json.RawMessage, len(objects))
	for i, object := range objects {
		data, _ := json.Marshal(object) // API types always encode.
		if err := json.Unmarshal(data, &items[i]); err != nil {
			return err
		}
		delete(items[i], "status")
	}
	var out bytes.Buffer
	if format == "json" {
		data, err := terminal.JSON(items)
		if err != nil {
			return err
		}
		if err := json.Indent(&out, fmt.Appendf(nil, `{"apiVersion":"v1","kind":"List","items":%s}`+"\n", data), "", "    "); err != nil {
			return err
		}
	} else {
		for _, item := range items {
			document, err := terminal.YAML(item)
			if err != nil {
				return err
			}
			fmt.Fprintf(&out, "---\n%s", document)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
