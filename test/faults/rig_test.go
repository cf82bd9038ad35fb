// Package faults tests the adapter behind what production puts before Consul: a client agent, a proxy, a load
// balancer and rate limits. It sees only what a user can: events, status, logs and requests.
package faults

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so all run at once unless -parallel says otherwise.
	if err := flag.Set("test.parallel", "64"); err != nil {
		log.Fatal(err)
	}
	goleak.VerifyTestMain(m)
}

const (
	listPath   = "/v1/catalog/services"
	healthPath = "/v1/health/service/"

	// soon is the deadline for what should take a moment. A change that no watch sees takes far longer.
	soon = 25 * time.Second
	// firstSync is longer, as all tests begin together.
	firstSync = 5 * time.Minute
)

// rig is a Consul, a proxy before it, and an adapter that reads through the proxy.
type rig struct {
	*adapterrig.Rig
	proxy *faultproxy.Proxy
	mesh  *mesh
}

// protocol is what the adapter speaks to the proxy.
type protocol string

const (
	plainHTTP protocol = "HTTP/1.1"
	http2     protocol = "HTTP/2"
)

func newRig(t *testing.T, front protocol, options consul.Options) *rig {
	t.Helper()
	return withProxy(adapterrig.New(t, options, consul.ReadCatalog), front)
}

func newClusterRig(t *testing.T, servers int, front protocol, options consul.Options) *rig {
	t.Helper()
	return withProxy(adapterrig.NewCluster(t, servers, options, consul.ReadCatalog), front)
}

func withProxy(base *adapterrig.Rig, front protocol) *rig {
	var options faultproxy.Options
	if front == http2 {
		options.CA = base.CA
	}
	return &rig{Rig: base, proxy: faultproxy.Start(base.T, base.Entry().HTTPAddress, options), mesh: newMesh(base.T)}
}

// start starts an adapter with a source's spec in YAML, less the address.
func (r *rig) start(spec string) {
	r.T.Helper()
	var watches sources.Watches
	r.Must(yaml.UnmarshalStrict([]byte(spec), &watches))
	watches.Consul.Address = r.proxy.URL
	r.StartAdapter(watches, r.mesh.receive)
}

// follow is start, and then waits for the first sync and for the watches to open.
func (r *rig) follow(spec string) {
	r.T.Helper()
	r.start(spec)
	r.converges(firstSync, "the first sync")
	r.Within(firstSync, "all read, with no doubt", func() error {
		if status := r.Status(); status.Starting || status.Err != nil {
			return errors.Join(errors.New("the start isn't over"), status.Err)
		}
		return nil
	})
	r.settle()
}

// settle waits until the number of open blocking queries has stopped growing.
func (r *rig) settle() {
	r.T.Helper()
	for most := -1; ; time.Sleep(2 * time.Second) {
		open := r.proxy.Count(faultproxy.Blocking, faultproxy.Open)
		if open <= most {
			return
		}
		most = open
	}
}

func (r *rig) consulState() (current state) {
	r.T.Helper()
	ctx := r.Ctx()
	r.Eventually(func() (err error) {
		current, err = readState(ctx, r.Agent)
		return err
	})
	return current
}

// converges waits until the mesh has what Consul has now.
func (r *rig) converges(deadline time.Duration, what string) {
	r.T.Helper()
	want := r.consulState()
	r.Within(deadline, what, func() error { return r.mesh.state().equals(want) })
}

// convergesOrDoubts is converges, for a fault under which the adapter may instead say that it can't see.
func (r *rig) convergesOrDoubts(deadline time.Duration, what string) {
	r.T.Helper()
	want := r.consulState()
	r.Within(deadline, what, func() error {
		if r.Status().Err != nil {
			return nil
		}
		return r.mesh.state().equals(want)
	})
}

// keptEndpoints fails if an instance that Consul has was ever taken out of the mesh.
func (r *rig) keptEndpoints() {
	r.T.Helper()
	removed := r.mesh.takeRemoved()
	current := r.consulState()
	if wrong := slices.DeleteFunc(removed, func(e endpoint) bool { return current[e] == "" }); len(wrong) > 0 {
		r.T.Errorf("%d instances were removed that Consul has, such as %s", len(wrong), wrong[0])
	}
}

// atMost logs a figure, and fails if it is over the limit.
func (r *rig) atMost(limit, got int, what string) {
	r.T.Helper()
	if got > limit {
		r.T.Errorf("count: %s: %d, want at most %d", what, got, limit)
		return
	}
	r.T.Logf("count: %s: %d", what, got)
}

// rate gives how many matching requests began each second since a time, rounded up.
func (r *rig) rate(since time.Time, matches ...faultproxy.Match) int {
	return int(math.Ceil(float64(r.proxy.Count(append(matches, faultproxy.Since(since))...)) / time.Since(since).Seconds()))
}

// reasons returns the reasons of the adapter's doubt and of its warnings.
func (r *rig) reasons() (reasons []string) {
	status := r.Status()
	for _, err := range append(status.Warnings, status.Err) {
		if err != nil {
			reasons = append(reasons, adapter.ReasonOf(err))
		}
	}
	return reasons
}

func (r *rig) waitReason(deadline time.Duration, reason string) {
	r.T.Helper()
	r.Within(deadline, "reporting "+reason, func() error {
		if reasons := r.reasons(); !slices.Contains(reasons, reason) {
			return fmt.Errorf("the reasons are %q", reasons)
		}
		return nil
	})
}

func (r *rig) waitDoubt() {
	r.T.Helper()
	r.WaitStatus("doubt", func(s adapter.Status) bool { return s.Err != nil })
}
