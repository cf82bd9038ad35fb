package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// plainWriters creates the objects of the first sync on a fresh stack, with no bridge at work.
func (b *bench) plainWriters(c catalog) step {
	return func(ctx context.Context, r *rig) error { return b.writePlainly(ctx, r, c, b.synced[c]) }
}

func (b *bench) writePlainly(ctx context.Context, r *rig, c catalog, synced *firstSync) error {
	defer func() { synced.serviceEntries, synced.workloadEntries = nil, nil }() // They would slow this program's collector.
	client, err := r.clientOfSink(ctx)
	if err != nil {
		return err
	}
	bare := func(meta metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels, Annotations: meta.Annotations}
	}
	write := func() error {
		writers, ctx := errgroup.WithContext(ctx)
		writers.SetLimit(16)
		// This order is the quicker one: istiod then selects each host's entries once.
		for _, entry := range synced.workloadEntries {
			entry.ObjectMeta = bare(entry.ObjectMeta)
			writers.Go(func() error {
				_, err := client.WorkloadEntries(namespace).Create(ctx, entry, metav1.CreateOptions{})
				return err
			})
		}
		for _, entry := range synced.serviceEntries {
			entry.ObjectMeta = bare(entry.ObjectMeta)
			writers.Go(func() error {
				_, err := client.ServiceEntries(namespace).Create(ctx, entry, metav1.CreateOptions{})
				return err
			})
		}
		return writers.Wait()
	}
	// The sink would take these for its own.
	if err := r.Patch(ctx, r.bridge.Sink(), "spec: {pods: {replicas: 0}}"); err != nil {
		return err
	}
	sleep(ctx, 5*time.Second)
	var plain time.Duration
	used, err := usedBy(func() (err error) {
		plain, err = r.timed(ctx, c.isSynced, write)
		return err
	})
	if err != nil {
		return err
	}
	ratio, work := synced.took.Seconds()/plain.Seconds(), c.String()+": first sync"
	b.table.add(work, fmt.Sprintf("%.1f s, %.2f × the %.1f s of 16 plain writers", synced.took.Seconds(), ratio, plain.Seconds()), "≤ 1.3 ×", ratio <= 1.3)
	b.table.note(work+" by plain writers", used.String())
	if len(synced.workloadEntries) == 0 || c != thousandServices {
		return nil
	}
	return b.plainRemovals(ctx, r, client)
}

// clientOfSink has its requests authorized, queued and audited as the sink's are. An administrator's cost less.
func (r *rig) clientOfSink(ctx context.Context) (istioclient.NetworkingV1Interface, error) {
	sink, err := r.pod(ctx, r.bridge.Sink())
	if err != nil {
		return nil, err
	}
	token, err := r.Client.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, sink.Spec.ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(r.Config)
	config.BearerToken = token.Status.Token
	return istioclient.NewForConfig(config)
}

// plainRemovals is the floor of a node's failure: an entry of each of 200 services, deleted by 16 writers.
func (b *bench) plainRemovals(ctx context.Context, r *rig, client istioclient.NetworkingV1Interface) error {
	entries := slices.CompactFunc(b.synced[thousandServices].workloadEntries, func(a, b *istio.WorkloadEntry) bool {
		return a.Labels[sink.LabelService] == b.Labels[sink.LabelService]
	})[:200]
	instances := make([]consul.Instance, len(entries))
	for i, entry := range entries {
		instances[i] = consul.Instance{Service: entry.Labels[sink.LabelService], Address: entry.Spec.Address, Port: servicePort}
	}
	sleep(ctx, 5*time.Second)
	took, err := r.timed(ctx, isRouted(false, instances...), func() error {
		var writers errgroup.Group
		writers.SetLimit(16)
		for _, entry := range entries {
			writers.Go(func() error {
				return client.WorkloadEntries(namespace).Delete(ctx, entry.Name, metav1.DeleteOptions{})
			})
		}
		return writers.Wait()
	})
	if err == nil {
		b.table.note(thousandServices.String()+": 200 entries deleted by plain writers", fmt.Sprintf("%d ms", took.Milliseconds()))
	}
	return err
}
