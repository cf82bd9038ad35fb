// Package history tells what has changed in the routing and why: in the log, and in Kubernetes Events.
package history

import (
	"cmp"
	"fmt"
	"net"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Trigger is what made the sink look at a service again.
type Trigger int

// The triggers.
const (
	ByEvent Trigger = iota
	ByListing
	ByTimer
	BySettings
	ByClaim
	ByOtherEntry
	ByCluster
)

// The kinds of change.
const (
	Added   = "added"
	Removed = "removed"
	Updated = "updated"
)

// The causes of changes, beside the reasons for which an instance gets no traffic.
const (
	Registered      = "Registered"
	Recovered       = "Recovered"
	Changed         = "Changed"
	Deregistered    = "Deregistered"
	Excluded        = "Excluded"
	Replaced        = "Replaced"
	SourceRemoved   = "SourceRemoved"
	SettingsChanged = "SettingsChanged"
	ClaimChanged    = "ClaimChanged"
	OtherEntry      = "OtherEntryChanged"
	ClusterChanged  = "ClusterChanged"
	LeftToDNS       = "LeftToDNS"
)

// Change is one of an endpoint, or of a host if that is set.
type Change struct {
	Kind, Cause, Detail             string
	Host                            string
	Source, Node, Instance, Address string
}

// Transition is a host that has lost its last endpoint, or has one again.
type Transition struct {
	Host         string
	HasEndpoints bool
	// IsNew means that the host has just been made. That is news only if one of its name has lost its endpoints.
	IsNew bool
}

// Update is all that one translation of a service has changed.
type Update struct {
	Service string
	// IsNew means that the service had no host before.
	IsNew bool
	// HasEnded means that Consul has no instance of it any more.
	HasEnded    bool
	Changes     []Change
	Transitions []Transition
}

type comparison struct {
	mapping       *translate.Mapping
	service       string
	before, after translate.Service
	trigger       Trigger
	// These give the verdicts by the name of each instance's own entry. They are made when a change needs them.
	verdictsBefore, verdictsAfter map[string]translate.Verdict
}

// Diff compares two translations of a service. It is pure. Of the verdicts before, it needs only those with no entry.
func Diff(mapping *translate.Mapping, service string, before, after translate.Service, trigger Trigger) Update {
	c := &comparison{mapping: mapping, service: service, before: before, after: after, trigger: trigger}
	update := Update{Service: service, IsNew: len(before.Hosts) == 0, Changes: c.endpoints()}
	isByConsul := trigger == ByEvent || trigger == ByListing
	update.HasEnded = isByConsul && len(after.Verdicts)+len(after.Entries) == 0 && len(before.Verdicts)+len(before.Entries) > 0
	for _, host := range after.Hosts {
		was := before.Host(host.Name())
		if was == nil {
			update.Changes = append(update.Changes, Change{Kind: Added, Host: host.Name(), Cause: c.causeOr(Registered), Detail: "it is in the namespace " + host.Entry.Namespace})
			if hasEndpoints(host, after) {
				update.Transitions = append(update.Transitions, Transition{Host: host.Name(), HasEndpoints: true, IsNew: true})
			}
			continue
		}
		if fields := hostDifferences(was.Entry, host.Entry); len(fields) > 0 {
			update.Changes = append(update.Changes, Change{Kind: Updated, Host: host.Name(), Cause: c.causeOr(Changed), Detail: fields.String()})
		}
		if has := hasEndpoints(host, after); has != hasEndpoints(*was, before) {
			update.Transitions = append(update.Transitions, Transition{Host: host.Name(), HasEndpoints: has})
		}
	}
	for _, host := range before.Hosts {
		if after.Host(host.Name()) != nil {
			continue
		}
		cause := c.causeOr(Deregistered)
		if *after.Settings.Exclude {
			cause = Excluded
		} else if slices.Contains(after.LeftToDNS, host.Name()) {
			cause = LeftToDNS
		}
		update.Changes = append(update.Changes, Change{Kind: Removed, Host: host.Name(), Cause: cause})
		// With hosts left, it has only changed its name. One that is left to DNS still has its callers.
		if len(after.Hosts) == 0 && len(after.LeftToDNS) == 0 && hasEndpoints(host, before) {
			update.Transitions = append(update.Transitions, Transition{Host: host.Name()})
		}
	}
	return update
}

func hasEndpoints(host translate.Host, service translate.Service) bool {
	return len(host.Entry.Spec.Endpoints) > 0 || host.SelectsPods() || slices.ContainsFunc(service.Entries, host.Routes)
}

// causeOr takes the cause that applies where Consul is behind the change.
func (c *comparison) causeOr(ofConsul string) string {
	switch c.trigger {
	case BySettings:
		return SettingsChanged
	case ByClaim:
		return ClaimChanged
	case ByOtherEntry:
		return OtherEntry
	case ByCluster:
		return ClusterChanged
	}
	return ofConsul
}

func (c *comparison) endpoints() (changes []Change) {
	gone := make(map[string]*istio.WorkloadEntry, len(c.before.Entries))
	for _, entry := range c.before.Entries {
		gone[entry.Name] = entry
	}
	for _, entry := range c.after.Entries {
		was := gone[entry.Name]
		delete(gone, entry.Name)
		if was == nil {
			changes = append(changes, c.added(entry))
		} else if fields := endpointDifferences(&was.Spec, &entry.Spec); len(fields) > 0 {
			changes = append(changes, changeOf(entry, Updated, c.causeOr(Changed), fields.String()))
		}
	}
	for _, entry := range c.before.Entries {
		if gone[entry.Name] != nil {
			changes = append(changes, c.removed(entry))
		}
	}
	return changes
}

func changeOf(entry *istio.WorkloadEntry, kind, cause, detail string) Change {
	address := entry.Spec.Address
	if port := translate.MainPort(entry); port != 0 {
		address = net.JoinHostPort(address, fmt.Sprint(port))
	}
	return Change{
		Kind:     kind,
		Cause:    cause,
		Detail:   detail,
		Address:  address,
		Source:   entry.Annotations[translate.AnnotationSource],
		Node:     entry.Annotations[translate.AnnotationNode],
		Instance: cmp.Or(entry.Annotations[translate.AnnotationInstance], entry.Name),
	}
}

func (c *comparison) verdictOf(entry *istio.WorkloadEntry, among []translate.Verdict, index *map[string]translate.Verdict) (translate.Verdict, bool) {
	if *index == nil {
		*index = make(map[string]translate.Verdict, len(among))
		for _, verdict := range among {
			(*index)[c.mapping.EntryName(verdict.Source, c.service, verdict.Node, verdict.ID)] = verdict
		}
	}
	verdict, found := (*index)[translate.InstanceName(entry)]
	return verdict, found
}

func (c *comparison) added(entry *istio.WorkloadEntry) Change {
	if was, wasUnrouted := c.verdictOf(entry, c.before.Verdicts, &c.verdictsBefore); wasUnrouted {
		return changeOf(entry, Added, c.causeOr(Recovered), "it was left out as "+was.Reason)
	}
	return changeOf(entry, Added, c.causeOr(Registered), "")
}

func (c *comparison) removed(entry *istio.WorkloadEntry) Change {
	change := changeOf(entry, Removed, Deregistered, "its source no longer has it")
	verdict, isRegistered := c.verdictOf(entry, c.after.Verdicts, &c.verdictsAfter)
	if isRegistered { // An inline endpoint that was restored doesn't tell these.
		change.Node = verdict.Node
		change.Instance = verdict.ID
	}
	switch {
	case isRegistered && verdict.Entry == nil:
		change.Cause = verdict.Reason
		change.Detail = verdict.Message
	case isRegistered:
		change.Cause = Replaced
		change.Detail = "the instance is routed through another entry, or its Consul name no longer leads to this address"
	case !slices.Contains(c.mapping.Sources, change.Source):
		change.Cause = SourceRemoved
		change.Detail = "the sink no longer lists its source"
	case c.trigger == ByListing:
		change.Detail = "the service is no longer in its source's list of services"
	case c.trigger == ByTimer:
		change.Detail = "its removal was held, and the hold has ended"
	case c.trigger != ByEvent:
		change.Cause = c.causeOr(Deregistered)
		change.Detail = ""
	}
	return change
}
