package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

const (
	reportedWithin = 30 * time.Second
	// hiddenPrefix begins the services that the token may lose. An agent's cache can make that look like their
	// removal, so they have the longer bound of restoredWithin.
	hiddenPrefix   = "service-1"
	restoredWithin = 45 * time.Second

	// Without watches, each step's change can cost a read of every service. Each cut of the connections costs
	// a read and a new query too, and a window can have several.
	window            = 10 * time.Second
	requestsPerWindow = (int(window/chaosStep) + 6) * chaosServices
)

// judge compares the mesh with what Consul itself says.
type judge struct {
	*rig
	began time.Time
	// silentSince holds since when each instance has differed with no report.
	silentSince    map[endpoint]time.Time
	longestSilence time.Duration
}

func newJudge(r *rig) *judge {
	return &judge{rig: r, began: time.Now(), silentSince: map[endpoint]time.Time{}}
}

// look takes Consul's state, which must not change until it returns.
func (j *judge) look(truth state) {
	for _, e := range j.mesh.takeRemoved() {
		if truth[e] != "" && !strings.HasPrefix(e.service, hiddenPrefix) {
			j.T.Errorf("%s was removed, and Consul has it", e)
		}
	}
	status, silentSince := j.Status(), map[endpoint]time.Time{}
	seen := j.mesh.state()
	for _, e := range seen.differences(truth) {
		if reports(status, e.service) {
			continue
		}
		since, known := j.silentSince[e]
		if !known {
			since = time.Now()
		}
		silentSince[e], j.longestSilence = since, max(j.longestSilence, time.Since(since))
		bound := reportedWithin
		if strings.HasPrefix(e.service, hiddenPrefix) {
			bound = restoredWithin
		}
		if time.Since(since) > bound {
			j.T.Fatalf("for %s the mesh has had %q of %s, and Consul %q, while the status is %+v", time.Since(since).Round(time.Second), seen[e], e, truth[e], status)
		}
	}
	j.silentSince = silentSince
}

// reports tells whether a user could see that a service may be out of date. Under most warnings the adapter
// claims to follow Consul, so they don't count.
func reports(status adapter.Status, service string) bool {
	warns := func(reason string) bool {
		return slices.ContainsFunc(status.Warnings, func(err error) bool { return adapter.ReasonOf(err) == reason })
	}
	return status.Err != nil ||
		slices.ContainsFunc(status.Problems, func(p common.Problem) bool { return p.Service == service }) ||
		warns("RateLimited") || warns("PermissionsUnchecked") && strings.HasPrefix(service, hiddenPrefix)
}

func (j *judge) sumUp() {
	j.T.Logf("time: the longest difference with no report: %s", j.longestSilence.Round(time.Second))
	requests, first := j.proxy.Requests(faultproxy.Since(j.began)), 0
	var busiest []faultproxy.Request
	for last, request := range requests {
		for request.Began.Sub(requests[first].Began) > window {
			first++
		}
		if last-first >= len(busiest) {
			busiest = requests[first : last+1]
		}
	}
	if j.atMost(requestsPerWindow, len(busiest), "requests in the busiest 10 s"); j.T.Failed() {
		j.logKinds(busiest)
	}
}

func (j *judge) logKinds(requests []faultproxy.Request) {
	kinds := map[string]int{}
	for _, r := range requests {
		path, _, _ := strings.Cut(r.Path, "/service-")
		kinds[fmt.Sprintf("%s blocking=%t leader=%t status=%d", path, r.Blocking, r.ToLeader, r.Status)]++
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		j.T.Logf("from step %d: %3d of %s", requests[0].Began.Sub(j.began)/chaosStep, kinds[kind], kind)
	}
}
