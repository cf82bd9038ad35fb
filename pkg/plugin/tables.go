package plugin

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

var hostHeader = []string{"HOST", "PORTS", "PROTOCOLS", "RESOLUTION", "ENDPOINTS"}

const endpointsShown = 3

func hostRow(host *istio.ServiceEntry, entries []*istio.WorkloadEntry) []string {
	var ports, protocols, endpoints []string
	for _, port := range host.Spec.Ports {
		ports = append(ports, fmt.Sprint(port.Number))
		protocols = append(protocols, cmp.Or(port.Protocol, "auto"))
	}
	if host.Spec.Resolution == networking.ServiceEntry_NONE {
		endpoints = host.Spec.Addresses
	} else if len(ports) > 0 {
		for _, endpoint := range (names.Route{Host: host, Entries: entries}).Endpoints() {
			endpoints = append(endpoints, net.JoinHostPort(endpoint.GetAddress(), targetPorts(host, endpoint)))
		}
	}
	return []string{
		strings.Join(host.Spec.Hosts, ","), strings.Join(ports, ","), strings.Join(protocols, ","),
		host.Spec.Resolution.String(), cmp.Or(firstFew(endpoints, endpointsShown), "none"),
	}
}

// targetPorts gives where each of a host's ports leads on an endpoint, or one number where they all lead to it.
func targetPorts(host *istio.ServiceEntry, endpoint *networking.WorkloadEntry) string {
	var numbers []string
	for _, port := range host.Spec.Ports {
		numbers = append(numbers, fmt.Sprint(istiosink.TargetPort(port, endpoint.GetPorts())))
	}
	if slices.Min(numbers) == slices.Max(numbers) {
		return numbers[0]
	}
	return strings.Join(numbers, "/")
}

func firstFew(items []string, few int) string {
	if len(items) <= few {
		return join(items)
	}
	return fmt.Sprintf("%s and %d more", join(items[:few]), len(items)-few)
}

func printProblems(w io.Writer, title string, problems []common.Problem) {
	var table terminal.Table
	for _, p := range problems {
		table.Add(p.Service, p.Reason, p.Message)
	}
	table.Section(w, title, "SERVICE", "REASON", "MESSAGE")
}

func join[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}

func age(since metav1.Time) string { return duration.HumanDuration(time.Since(since.Time)) }

// clip keeps one long name from widening a whole column.
func clip(text string) string {
	if short := fmt.Sprintf("%.100s", text); short != text {
		return short + "..."
	}
	return text
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
