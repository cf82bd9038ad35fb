package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const (
	proxyCount = 100
	// proxyChanges are made at ten a second, each to another service.
	proxyChanges = 200
	// calledServices is how many of the services the proxies behind a Sidecar may see.
	calledServices = 10
)

// manyProxies measures what steady changes cost istiod, where every proxy has every host and where each has a few.
func (b *bench) manyProxies(ctx context.Context, r *rig) error {
	c := thousandServices
	if _, err := r.sync(ctx, c); err != nil {
		return err
	}
	var hosts []string
	for service := range calledServices {
		hosts = append(hosts, "*/"+host(c.name(service)))
	}
	const limited = "limited"
	if err := r.ApplyNamespace(ctx, limited); err != nil {
		return err
	}
	const sidecar = "{apiVersion: networking.istio.io/v1, kind: Sidecar, metadata: {name: default}, spec: {egress: [{hosts: ['%s']}]}}"
	if err := r.ApplyYAML(ctx, limited, fmt.Sprintf(sidecar, strings.Join(hosts, "', '"))); err != nil {
		return err
	}
	for round, test := range []struct {
		what, namespace string
		count           int
	}{
		{"one proxy", "default", 0},
		{fmt.Sprintf("%d more that have %d hosts", proxyCount, calledServices), limited, proxyCount},
		{fmt.Sprintf("%d more that have all hosts", proxyCount), "default", proxyCount},
	} {
		used, err := r.changeAmongProxies(ctx, c, test.namespace, test.count, c.instances+round)
		if err != nil {
			return err
		}
		istiod := used["pilot-discovery"]
		b.table.note(fmt.Sprintf("%s, 10 changes a second, %s: istiod", c, test.what),
			fmt.Sprintf("%.0f ms of CPU for each change, %.0f MB", 1000*istiod.cpuSeconds/proxyChanges, istiod.megabytes))
	}
	return nil
}

func (r *rig) changeAmongProxies(ctx context.Context, c catalog, namespace string, count, number int) (usage, error) {
	for n := range count {
		proxy, err := r.Sidecar(ctx, xds.Options{Namespace: namespace, IP: podAddress(n)})
		if err != nil {
			return nil, err
		}
		defer proxy.Close()
	}
	sleep(ctx, 10*time.Second)
	return usedBy(func() error {
		var changes errgroup.Group
		for service := range proxyChanges {
			changes.Go(func() error {
				_, err := r.timeRegister(ctx, true, c.instance(service, number))
				return err
			})
			sleep(ctx, 100*time.Millisecond)
		}
		return changes.Wait()
	})
}
