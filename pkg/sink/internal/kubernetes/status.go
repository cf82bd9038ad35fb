package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

const (
	// problemAfter lets a blip pass before a write that gets no answer is a problem.
	problemAfter = 5 * time.Second
	// outageAfter leaves time for another write to show that the sink can still work.
	outageAfter = 10 * time.Second
)

var errWritesRefused = errors.New("writes are refused")

// Problems tells of the objects that can't be written.
func (s *Scheduler) Problems() []common.Problem {
	logs := map[string]*problem.Log{}
	add := func(key Key, reason, cause string) {
		service := s.serviceOf(key)
		logs[service] = cmp.Or(logs[service], &problem.Log{})
		logs[service].Add(reason, fmt.Sprintf("%s %s: %s", key.Kind, s.nameOf(key), cause))
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.failures), compareKeys) {
		if failed := s.failures[key]; isRefusal(failed.err) || isRace(failed.err) && failed.count > 3 {
			add(key, problem.WriteRefused, failed.err.Error())
		} else if isOutage(failed.err) && s.lastTick.Sub(failed.since) >= problemAfter {
			add(key, problem.WriteFailed, failed.err.Error())
		}
	}
	var blocked []Key
	for key, have := range s.observed {
		if _, isDesired := s.desired[key]; !have.owned && isDesired || s.isKeptByFinalizers(have) {
			blocked = append(blocked, key)
		}
	}
	for _, key := range slices.SortedFunc(slices.Values(blocked), compareKeys) {
		if have := s.observed[key]; have.owned {
			add(key, problem.WriteFailed, fmt.Sprintf("it can't be deleted until the finalizers %q are removed", have.finalizers))
		} else {
			add(key, problem.WriteRefused, "it already exists and isn't labelled as this sink's, so the sink doesn't change it")
		}
	}
	var problems []common.Problem
	for service, log := range logs {
		problems = append(problems, log.Problems(service)...)
	}
	return problems
}

func (s *Scheduler) nameOf(key Key) string {
	if key.Namespace == s.sink.Namespace {
		return key.Name
	}
	return key.Namespace + "/" + key.Name
}

func (s *Scheduler) isKeptByFinalizers(have observed) bool {
	return have.owned && len(have.finalizers) > 0 && have.deletedAt != nil && s.lastTick.Sub(have.deletedAt.Time) >= outageAfter
}

// Outage gives the cause that the sink can't write. Failures count only while no later write has succeeded,
// and one service's new objects alone are just that service's problem. So is what fails in a team's namespace.
func (s *Scheduler) Outage() error {
	var first *failure
	var firstKey Key
	var isBroad, isLong bool
	for _, key := range slices.SortedFunc(maps.Keys(s.failures), compareKeys) {
		failed := s.failures[key]
		if isRace(failed.err) || s.isIsolated(failed) || key.Namespace != s.sink.Namespace {
			continue
		}
		if first == nil {
			first, firstKey = failed, key
		}
		isBroad = isBroad || failed.verb != Create || failed.service != first.service
		isLong = isLong || s.lastTick.Sub(failed.since) >= outageAfter
	}
	if !isBroad || !isLong {
		return nil
	}
	what := fmt.Sprintf("such as the %s of %s %s for the service %.128q", first.verb, firstKey.Kind, s.nameOf(firstKey), first.service)
	if isRefusal(first.err) {
		return fmt.Errorf("%w, %s: %w", errWritesRefused, what, first.err)
	}
	return fmt.Errorf("writes fail, %s: %w", what, first.err)
}
