package desired

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// record is what is kept of a service between its updates.
type record struct {
	// placement is in the service's home. One that has had no update since it was restored has no home yet, and the
	// placement only holds what its first translation starts from.
	placement
	hasHome  bool
	standIns []standIn

	instances, skipped int
	// usedEntries is the service's share of the budget of WorkloadEntries.
	usedEntries        int
	facts              []clusterview.Fact
	hostnames          []translate.MachineName
	unrouted           []translate.Verdict
	follows            []string
	waits, mayGoInline bool
	problems           []common.Problem
	// emptyHosts is its part of the Totals.
	emptyHosts map[string]bool
	// denied are the hosts that it wants and can't have.
	denied  []string
	summary *Summary
}

func newRecord(service Service, home placement, views []catalog.View) record {
	r := record{
		placement:   home,
		hasHome:     true,
		instances:   service.Instances(),
		usedEntries: home.workloadEntries(),
		facts:       service.Facts,
		hostnames:   service.Hostnames,
		follows:     service.Follows,
		waits:       service.Waits,
		mayGoInline: service.MayGoInline,
		problems:    service.Problems,
		summary:     summarize(home.claim, service.Service, views),
	}
	r.emptyHosts = emptyHosts(service.Service, views)
	for _, view := range views {
		r.skipped += view.Oversized
	}
	for _, verdict := range service.Verdicts {
		if verdict.Entry == nil {
			r.unrouted = append(r.unrouted, verdict)
		}
		if verdict.Reason != problem.LeftToDNS && slices.Contains(problem.Reasons, verdict.Reason) {
			r.skipped++
		}
	}
	return r
}

// emptyHosts tells of each whether its instances have all left Consul, with no podSelector to take their place.
func emptyHosts(service translate.Service, views []catalog.View) map[string]bool {
	names := service.EmptyHosts()
	if len(names) == 0 {
		return nil
	}
	isNoRegistrars := func(instance events.Instance) bool {
		_, isRegistered := registered.Parse(instance.ID)
		return !isRegistered
	}
	isInConsul := slices.ContainsFunc(views, func(view catalog.View) bool {
		return view.Restored || view.Oversized > 0 || slices.ContainsFunc(view.Instances, isNoRegistrars)
	})
	hosts := make(map[string]bool, len(names))
	for _, name := range names {
		hosts[name] = !isInConsul && !service.Host(name).SelectsPods()
	}
	return hosts
}

func (r record) isEmpty() bool {
	return r.placement.isEmpty() && len(r.standIns)+len(r.unrouted)+len(r.problems)+len(r.follows) == 0 && r.claim == nil
}

func (r record) isIn(namespace string) bool {
	return r.hasHome && r.namespace == namespace || slices.ContainsFunc(r.standIns, func(s standIn) bool { return s.namespace == namespace })
}

// previous gives what the next translation starts from. A service with no hosts of its own borrows those that it is
// leaving behind, for their ports and addresses.
func (r record) previous() translate.Service {
	service := r.unpack()
	service.Verdicts = r.unrouted
	if !r.hasHosts() && len(r.standIns) > 0 {
		service.Hosts = r.standIns[0].unpack().Hosts
	}
	return service
}

// standInsFor gives all the service's hosts that are outside a home.
func (r record) standInsFor(home string) []standIn {
	all := slices.Clone(r.standIns)
	if r.hasHome {
		all = append(all, standIn{placement: r.placement})
	}
	return slices.DeleteFunc(all, func(s standIn) bool { return s.namespace == home || !s.hasHosts() })
}

func (r record) wanted() output.Wanted {
	wanted := output.Wanted{Objects: r.objects}
	for _, s := range r.standIns {
		wanted.StandIns = append(wanted.StandIns, output.StandIn{Namespace: s.namespace, Objects: s.objects, Stays: s.stays})
	}
	return wanted
}
