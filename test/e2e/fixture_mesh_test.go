package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// waitEndpoints waits until the sidecar has a service, with exactly these instances.
func (f *fixture) waitEndpoints(service string, instances ...consul.Instance) {
	f.t.Helper()
	f.waitHost(f.host(service), endpoints(instances)...)
}

func (f *fixture) waitEachRouted(all []consul.Instance) {
	f.t.Helper()
	for _, i := range all {
		f.waitEndpoints(i.Service, i)
	}
}

// waitHost is waitEndpoints for any host and any address:port pairs.
func (f *fixture) waitHost(host string, want ...string) {
	f.t.Helper()
	if _, err := f.sidecar.WaitUntil(f.ctx(), xds.HasEndpoints(host, want...)); err != nil {
		view := f.sidecar.View()
		f.t.Fatalf("%s has endpoints %v, want %v: %v\nhosts: %v", host, view.Addresses(host), want, err, view.Hosts())
	}
}

// waitCluster waits until one port and subset of a host has exactly these endpoints.
func (f *fixture) waitCluster(host string, port int, subset string, want ...string) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		f.must(f.sidecar.Err())
		view := f.sidecar.View()
		if got := xds.AddressesOf(view.Endpoints(host, port, subset)); !slices.Equal(got, want) {
			return fmt.Errorf("%s:%d, subset %q, has %v as of the push at %s, want %v", host, port, subset, got, view.Updated.Format(time.TimeOnly), want)
		}
		return nil
	})
}

// waitSplit waits until requests for a host go to its subsets by these weights, such as "vms 90".
func (f *fixture) waitSplit(host string, port int, want ...string) {
	f.t.Helper()
	subset := strings.NewReplacer(fmt.Sprintf("outbound|%d|", port), "", "|"+host, "").Replace
	f.eventually(func(context.Context) error {
		var split []string
		for _, virtual := range f.sidecar.View().Routes[strconv.Itoa(port)].GetVirtualHosts() {
			if !slices.Contains(virtual.GetDomains(), host) {
				continue
			}
			route := virtual.GetRoutes()[0].GetRoute()
			if only := route.GetCluster(); only != "" {
				split = append(split, subset(only)+" 100")
			}
			for _, cluster := range route.GetWeightedClusters().GetClusters() {
				split = append(split, fmt.Sprint(subset(cluster.GetName()), " ", cluster.GetWeight().GetValue()))
			}
		}
		if !slices.Equal(split, want) {
			return fmt.Errorf("the split is %q, want %q", split, want)
		}
		return nil
	})
}

func (f *fixture) waitListener(ip string, port int) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		if got := f.sidecar.View().ListenersOn(port); !slices.Contains(got, ip) {
			return fmt.Errorf("port %d has listeners on %v, want one on %s", port, got, ip)
		}
		return nil
	})
}

// keepsEndpoints fails if the sidecar has anything but these instances at any time during a period.
func (f *fixture) keepsEndpoints(period time.Duration, service string, instances ...consul.Instance) {
	f.t.Helper()
	host, want := f.host(service), endpoints(instances)
	ctx, cancel := context.WithTimeout(f.t.Context(), period)
	defer cancel()
	holds := xds.HasEndpoints(host, want...)
	_, err := f.sidecar.WaitUntil(ctx, func(v *xds.View) bool { return !holds(v) })
	if !errors.Is(err, context.DeadlineExceeded) {
		f.must(err)
		f.t.Fatalf("%s did not keep endpoints %v, and now has %v", host, want, f.sidecar.View().Addresses(host))
	}
}

// keepRouted registers an instance, and fails the test if the sidecar lacks it at any time until the test ends.
func (f *fixture) keepRouted(i consul.Instance) {
	f.t.Helper()
	f.register(i)
	f.waitEndpoints(i.Service, i)
	lost := f.sidecar.Expect(func(v *xds.View) bool { return !slices.Contains(v.Addresses(f.host(i.Service)), i.Endpoint()) })
	f.t.Cleanup(func() {
		if !lost.Cancel() {
			f.t.Errorf("the healthy endpoint %s of %s was taken out of the mesh", i.Endpoint(), i.Service)
		}
	})
}

func endpoints(instances []consul.Instance) []string {
	var addresses []string
	for _, instance := range instances {
		addresses = append(addresses, instance.Endpoint())
	}
	return addresses
}
