package faults

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// endpoint names an instance.
type endpoint struct{ service, id string }

func (e endpoint) String() string { return e.service + "/" + e.id }

// state describes each instance. It leaves out Consul's own service.
type state map[endpoint]string

// describe has one fact of each kind that Consul keeps apart: the checks, the registration and the node.
func describe(health events.Health, port int, nodeAddress string) string {
	return fmt.Sprintf("%s at %s:%d", health, nodeAddress, port)
}

// differences returns the instances that only one side has, or that differ.
func (s state) differences(other state) (found []endpoint) {
	for e := range s {
		if other[e] != s[e] {
			found = append(found, e)
		}
	}
	for e := range other {
		if s[e] == "" {
			found = append(found, e)
		}
	}
	return found
}

func (s state) equals(want state) error {
	if found := s.differences(want); len(found) > 0 {
		return fmt.Errorf("%d instances differ, such as %s: the mesh has %q, and Consul %q", len(found), found[0], s[found[0]], want[found[0]])
	}
	return nil
}

// mesh is what a subscriber makes of the adapter's events. Unlike the sink, it holds no removal back.
type mesh struct {
	t *testing.T

	mu        sync.Mutex
	current   state
	sequences map[string]events.Sequence
	removed   []endpoint
	// latest is the data of the last event that came.
	latest []byte
}

func newMesh(t *testing.T) *mesh {
	return &mesh{t: t, current: state{}, sequences: map[string]events.Sequence{}}
}

func (m *mesh) receive(_ context.Context, e event.Event) error {
	update, err := events.Decode(&e)
	if err != nil || update.Part() != (events.Part{}) {
		m.t.Errorf("the event is malformed, or in parts: %v\n%s", err, e)
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest = e.Data()
	if update.Service != nil {
		m.replace(update.Service.Name, update.Sequence, update.Service.Instances)
		return nil
	}
	for service := range m.sequences {
		if _, listed := slices.BinarySearch(update.Listing.Services, service); !listed {
			m.replace(service, update.Sequence, nil)
		}
	}
	return nil
}

func (m *mesh) replace(service string, sequence events.Sequence, instances []events.Instance) {
	if service == "consul" || sequence <= m.sequences[service] {
		return
	}
	m.sequences[service] = sequence
	next := state{}
	for _, i := range instances {
		next[endpoint{service, i.ID}] = describe(i.Health, i.Port, i.Node.Address)
	}
	for e := range m.current {
		if e.service == service && next[e] == "" {
			delete(m.current, e)
			m.removed = append(m.removed, e)
		}
	}
	maps.Copy(m.current, next)
}

func (m *mesh) state() state {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.current)
}

// takeRemoved returns the instances that have left since the last call, even if they are back.
func (m *mesh) takeRemoved() (removed []endpoint) {
	m.mu.Lock()
	defer m.mu.Unlock()
	removed, m.removed = m.removed, nil
	return removed
}

func (m *mesh) latestData() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}
