package plugin

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"knative.dev/pkg/apis"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/reasons"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// The places where a service can run.
const (
	onVMs   = "VMs"
	onBoth  = "mixed"
	onPods  = "pods"
	nowhere = "nowhere"
)

const (
	servicesShown = 5
	askForRights  = "Run this again as a user who may read that."
)

// overview is the outcome of status, and its JSON.
type overview struct {
	Faults   []remark `json:"faults"`
	Warnings []remark `json:"warnings"`
	Parts    []part   `json:"parts"`
	// Services has their names by where they run.
	Services map[string][]string `json:"services"`

	emptyHosts []string
}

// remark is something that is wrong, with what to do about it.
type remark struct {
	What string `json:"what"`
	Next string `json:"next"`
}

func newOverview() *overview {
	return &overview{Faults: []remark{}, Warnings: []remark{}, Services: map[string][]string{onVMs: {}, onBoth: {}, onPods: {}, nowhere: {}}}
}

func (o *overview) add(isFault bool, what, next string) {
	list := &o.Warnings
	if isFault {
		list = &o.Faults
	}
	*list = append(*list, remark{What: what, Next: next})
}

func (o *overview) addService(name string, instances, readyPods int, emptyHosts []string) {
	place := nowhere
	switch {
	case instances > 0 && readyPods > 0:
		place = onBoth
	case instances > 0:
		place = onVMs
	case readyPods > 0:
		place = onPods
	}
	o.Services[place] = append(o.Services[place], name)
	if place != nowhere {
		o.emptyHosts = append(o.emptyHosts, emptyHosts...)
	}
}

// addProblems makes one remark for each reason, so that a fault of many services still fits on the screen.
func (o *overview) addProblems(of string, totals common.Totals) {
	services := map[string][]string{}
	var firsts []common.Problem
	for _, p := range totals.Problems {
		if services[p.Reason] == nil {
			firsts = append(firsts, p)
		}
		services[p.Reason] = append(services[p.Reason], p.Service)
	}
	for _, first := range firsts {
		reason := reasons.OfProblem(first.Reason)
		o.add(reason.IsFault, fmt.Sprintf("%s has the problem %s for %s: %s", of, first.Reason, firstFew(services[first.Reason], namesShown), first.Message), reason.Next)
	}
	if more := int(totals.ProblemCount) - len(totals.Problems); more > 0 {
		o.add(false, fmt.Sprintf("%s has %d more problems, which are no worse than those.", of, more), "Read them in the log of its pods.")
	}
}

// addPath takes the parts, and all that was found on the way. It goes last, and puts the causes before their effects.
func (o *overview) addPath(p *path) {
	effects := o.Faults
	o.Faults = []remark{}
	o.Parts = p.parts
	for _, one := range p.parts {
		if one.Ready == "Unknown" {
			o.add(true, fmt.Sprintf("%s %s can't be read: %v", one.Kind, one.Name, one.err), askForRights)
		}
		for _, c := range one.troubles() {
			reason := reasons.OfCondition(one.Kind, c.Reason)
			isFault := c.Severity == apis.ConditionSeverityError || reason.IsFault
			o.add(isFault, fmt.Sprintf("%s %s: %s", one.Kind, one.Name, strings.Trim(c.Reason+": "+c.Message, ": ")), reason.Next)
		}
	}
	for _, finding := range p.findings {
		if !slices.Contains(p.restated, finding) {
			o.add(true, finding, "Correct that, and then compare the mesh with Consul: kn source consul explain --all")
		}
	}
	for _, doubt := range p.doubts {
		o.add(true, doubt, askForRights)
	}
	o.Faults = append(o.Faults, effects...)
	if unserved := append(slices.Clone(o.Services[nowhere]), o.emptyHosts...); len(unserved) > 0 {
		o.add(true, "No endpoint is left for "+firstFew(unserved, servicesShown)+".", "Unless it has been retired, find out why: kn source consul explain "+unserved[0])
	}
	for _, note := range p.notes {
		if !slices.Contains(p.restated, note) {
			o.add(false, note, "")
		}
	}
}

func (o *overview) print(w io.Writer, format string) error {
	if format == "json" {
		return printJSON(w, o)
	}
	if len(o.Faults) == 0 {
		fmt.Fprintln(w, "Found no fault.")
	}
	printRemarkList(w, "Faults", o.Faults)
	printRemarkList(w, "Warnings", o.Warnings)
	var parts, services terminal.Table
	for _, one := range o.Parts {
		parts.Add(one.Kind, one.Name, one.Ready, one.status.GetCondition(apis.ConditionReady).GetReason())
	}
	parts.Section(w, "Bridge", pathHeader...)
	for _, place := range []string{onVMs, onBoth, onPods, nowhere} {
		if names := o.Services[place]; len(names) > 0 {
			services.Add(place, fmt.Sprint(len(names)), firstFew(names, servicesShown))
		}
	}
	services.Section(w, "Services", "RUNS ON", "COUNT", "NAMES")
	return nil
}

func printRemarkList(w io.Writer, title string, remarks []remark) {
	var table terminal.Table
	for _, r := range remarks {
		table.Add("- " + r.What)
		if r.Next != "" {
			table.Add("  Next: " + r.Next)
		}
	}
	table.Section(w, title)
}
