package e2e

import (
	"context"
	"fmt"
	"slices"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// ambient is a fixture on a stack with ambient mode, which also sees what ztunnel gets.
type ambient struct {
	*fixture
	ztunnel *xds.Ztunnel
}

func withZtunnel(f *fixture) ambient {
	f.t.Helper()
	ztunnel, err := f.stack.Ztunnel(f.ctx())
	f.must(err)
	f.t.Cleanup(ztunnel.Close)
	return ambient{f, ztunnel}
}

func (a ambient) history() []xds.Mesh {
	a.t.Helper()
	history, err := a.ztunnel.History()
	a.must(err)
	return history
}

// waitMesh waits until what ztunnel has passes a check, and returns that.
func (a ambient) waitMesh(check func(xds.Mesh) error) (mesh xds.Mesh) {
	a.t.Helper()
	a.eventually(func(context.Context) error {
		history := a.history()
		mesh = history[len(history)-1]
		return check(mesh)
	})
	return mesh
}

// waitRouted waits until both ztunnel and the sidecar have a host, with exactly these instances.
func (a ambient) waitRouted(host string, instances ...consul.Instance) xds.Mesh {
	a.t.Helper()
	want := slices.Sorted(slices.Values(endpoints(instances)))
	a.waitHost(host, want...)
	return a.waitMesh(func(mesh xds.Mesh) error {
		if _, known := mesh.Service(host); !known || !slices.Equal(mesh.Addresses(host), want) {
			return fmt.Errorf("ztunnel knows %s: %t, with %v, want %v", host, known, mesh.Addresses(host), want)
		}
		return nil
	})
}

// waitService waits until ztunnel has a host, in a state that is wanted.
func (a ambient) waitService(host, wanted string, isWanted func(xds.Service) bool) {
	a.t.Helper()
	a.waitMesh(func(mesh xds.Mesh) error {
		if service, known := mesh.Service(host); !known || !isWanted(service) {
			return fmt.Errorf("ztunnel has %s as %+v, want %s", host, service, wanted)
		}
		return nil
	})
}

// waitGone waits until neither ztunnel nor the sidecar has a host.
func (a ambient) waitGone(host string) {
	a.t.Helper()
	_, err := a.sidecar.WaitUntil(a.ctx(), xds.LacksHost(host))
	a.must(err)
	a.waitMesh(func(mesh xds.Mesh) error {
		if _, known := mesh.Service(host); known {
			return fmt.Errorf("ztunnel still has %s", host)
		}
		return nil
	})
}

// wantNeverLost fails if any response took an instance from ztunnel, once it had it.
func (a ambient) wantNeverLost(host string, instance consul.Instance) {
	a.t.Helper()
	history := a.history()
	lacks := func(mesh xds.Mesh) bool { return !slices.Contains(mesh.Addresses(host), instance.Endpoint()) }
	if first := slices.IndexFunc(history, func(mesh xds.Mesh) bool { return !lacks(mesh) }); first < 0 || slices.ContainsFunc(history[first:], lacks) {
		a.t.Errorf("ztunnel was without the healthy endpoint %s of %s", instance.Endpoint(), host)
	}
}

func (a ambient) wantNeverKnown(host string) {
	a.t.Helper()
	for _, mesh := range a.history() {
		if _, known := mesh.Service(host); known {
			a.t.Fatalf("ztunnel was given %s", host)
		}
	}
}
