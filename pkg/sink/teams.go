package sink

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// teams is what each team has, by its namespace.
type teams map[string]teamState

// accepted gives the claims that the controller has accepted.
func (all teams) accepted() (accepted []*sinks.ServiceClaim) {
	for _, t := range all {
		for _, claim := range t.claims {
			if claim.IsAccepted() {
				accepted = append(accepted, claim)
			}
		}
	}
	return accepted
}

// unread names the namespaces that may have claims which are unknown, or yet to be judged.
func (all teams) unread() sets.Set[string] {
	unread := sets.New[string]()
	for namespace, t := range all {
		awaitsMatch := slices.ContainsFunc(slices.Collect(maps.Values(t.claims)), (*sinks.ServiceClaim).AwaitsMatch)
		if !t.isRead() && !t.isReleasing || awaitsMatch {
			unread.Insert(namespace)
		}
	}
	return unread
}

// listings gives those of the teams that have been read.
func (all teams) listings() (listings []output.Listing) {
	for _, t := range all {
		if t.hasOwnEntries() {
			listings = append(listings, *t.listing)
		}
	}
	return listings
}

// claimAlike is false unless two versions differ in nothing that the pipeline goes by. Most changes of a claim are the
// sink's own writes of its status.
func (all teams) claimAlike(other teams) bool {
	generations := func(of teams) map[types.UID]int64 {
		byUID := map[types.UID]int64{}
		for _, claim := range of.accepted() {
			byUID[claim.UID] = claim.Generation
		}
		return byUID
	}
	return maps.Equal(generations(all), generations(other)) && all.unread().Equal(other.unread())
}
