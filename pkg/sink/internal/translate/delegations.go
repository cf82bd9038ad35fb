package translate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Delegations are a sink's, with its verdicts on those that have a match.
//
// Only the sink's pod knows the instances, and only the controller knows all claims. So the controller lists in the
// sink's status the claimed services that depend on a match, the pod judges each, and the controller records the verdict
// there.
//
// A match holds while an instance has its mark. Where none has, one that has held goes on holding while no healthy VM
// speaks against it, so that it outlasts the VMs. It is forgotten once the mark is another namespace's, or it leaves the spec.
type Delegations struct {
	all      []sinks.Delegation
	verdicts map[claimedService]sinks.MatchedService
}

type claimedService struct{ namespace, service string }

// DelegationsOf reads a sink's spec and its status.
func DelegationsOf(sink *sinks.IstioSink) Delegations {
	d := Delegations{all: sink.Spec.Delegations, verdicts: map[claimedService]sinks.MatchedService{}}
	for _, verdict := range sink.Status.MatchedServices {
		d.verdicts[claimedService{verdict.Namespace, verdict.Service}] = verdict
	}
	return d
}

// Allow reports whether a namespace may claim a service.
func (d Delegations) Allow(namespace, service string) bool {
	return d.allowByName(namespace, service) || d.HaveMatch(namespace, service) && d.Verdict(namespace, service).Holds
}

func (d Delegations) allowByName(namespace, service string) bool {
	return slices.ContainsFunc(d.all, func(one sinks.Delegation) bool { return one.Match == nil && one.Covers(namespace, service) })
}

// namesFor gives the names and globs that are delegated to a namespace.
func (d Delegations) namesFor(namespace string) (names []string) {
	for _, one := range d.all {
		if one.Namespace != namespace {
			continue
		}
		for _, name := range one.Services {
			names = append(names, fold(name))
		}
	}
	return names
}

func (d Delegations) matchesFor(namespace, service string) (matches []*sinks.Match) {
	for _, one := range d.all {
		if one.Match != nil && one.Covers(namespace, service) {
			matches = append(matches, one.Match)
		}
	}
	return matches
}

// HaveMatch reports whether a match may let a namespace claim a service.
func (d Delegations) HaveMatch(namespace, service string) bool {
	return len(d.matchesFor(namespace, service)) > 0
}

// Verdict gives the recorded one.
func (d Delegations) Verdict(namespace, service string) sinks.MatchedService {
	verdict, isRecorded := d.verdicts[claimedService{namespace, service}]
	if !isRecorded {
		return sinks.MatchedService{Namespace: namespace, Service: service}
	}
	return verdict
}

// Await reports whether a claim can't be accepted or refused before the sink has judged a match.
func (d Delegations) Await(namespace, service string) bool {
	return !d.allowByName(namespace, service) && d.HaveMatch(namespace, service) && !d.Verdict(namespace, service).Judged
}

// Judge gives the verdicts that the catalog has changed, in order. podsOf tells a service's own pods from its VMs.
func (d Delegations) Judge(from Catalog, podsOf func(service string) clusterview.PodIndex) (changed []sinks.MatchedService) {
	for _, recorded := range d.verdicts {
		verdict := d.judge(recorded, evidenceOf(from.Views(recorded.Service), podsOf(recorded.Service)))
		isSure := verdict.Holds || !from.Awaits(recorded.Service)
		if isSure && verdict != recorded {
			changed = append(changed, verdict)
		}
	}
	slices.SortFunc(changed, CompareMatched)
	return changed
}

// evidence is what a service's instances say of its owner.
type evidence struct {
	// marked are those that no registrar has written. A registrar's tags are the team's own word, and prove nothing.
	marked []registration
	// proofs identify the matches under which registrars have written theirs.
	proofs       sets.Set[string]
	hasHealthyVM bool
}

func evidenceOf(views []catalog.View, pods clusterview.PodIndex) evidence {
	e := evidence{proofs: sets.New[string]()}
	for _, view := range views {
		for i := range view.Instances {
			instance := registration{&view.Instances[i]}
			if _, isRegistered := registered.Parse(instance.ID); isRegistered {
				e.proofs.Insert(instance.Meta[registered.MetaMatch])
				continue
			}
			e.marked = append(e.marked, instance)
			isHealthy := instance.Health == events.Passing || instance.Health == events.Warning
			e.hasHealthyVM = e.hasHealthyVM || isHealthy && pods.At(cmp.Or(instance.Address, instance.Node.Address), true) == nil
		}
	}
	return e
}

func (e evidence) fits(match *sinks.Match) bool {
	return slices.ContainsFunc(e.marked, func(instance registration) bool { return instance.fits(match) })
}

func (d Delegations) judge(before sinks.MatchedService, e evidence) sinks.MatchedService {
	verdict := sinks.MatchedService{Namespace: before.Namespace, Service: before.Service, Judged: true}
	matches := d.matchesFor(before.Namespace, before.Service)
	if at := slices.IndexFunc(matches, e.fits); at >= 0 {
		verdict.Match = matchID(matches[at])
		verdict.Holds = true
		return verdict
	}
	isAnothers := slices.ContainsFunc(d.all, func(one sinks.Delegation) bool {
		return one.Match != nil && one.Covers(one.Namespace, before.Service) && e.fits(one.Match)
	})
	for _, match := range matches {
		if id := matchID(match); !isAnothers && (id == before.Match || e.proofs.Has(id)) {
			verdict.Match = id
			verdict.Holds = !e.hasHealthyVM
		}
	}
	return verdict
}

// AllowAlike reports whether two with one spec let the same claims in.
func (d Delegations) AllowAlike(other Delegations) bool {
	for _, verdicts := range []map[claimedService]sinks.MatchedService{d.verdicts, other.verdicts} {
		for claimed := range verdicts {
			if d.Allow(claimed.namespace, claimed.service) != other.Allow(claimed.namespace, claimed.service) {
				return false
			}
		}
	}
	return true
}

// CompareMatched orders verdicts by namespace and service.
func CompareMatched(a, b sinks.MatchedService) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Service, b.Service))
}
