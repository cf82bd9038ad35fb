package faults

import (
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

	// In any window the adapter may send what reading each service several times takes.
	window            = 10 * time.Second
	requestsPerWindow = 10 * chaosServices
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
	requests, most, first := j.proxy.Requests(faultproxy.Since(j.began)), 0, 0
	for last, request := range requests {
		for request.Began.Sub(requests[first].Began) > window {
			first++
		}
		most = max(most, last-first+1)
	}
	j.atMost(requestsPerWindow, most, "requests in the busiest 10 s")
}
