package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

const (
	registeredPods = 1000
	podsPerClaim   = 10
	podChanges     = 25
)

func claimedService(pod int) string { return fmt.Sprint("app-", pod/podsPerClaim) }

func claimedPod(pod int) string { return fmt.Sprint("pod-", pod) }

// registrar measures how soon pods are in Consul, and what that costs at rest.
func (b *bench) registrar(ctx context.Context, r *rig) error {
	if _, err := r.sync(ctx, tenServices); err != nil {
		return err
	}
	if err := r.claimPods(ctx); err != nil {
		return err
	}
	sleep(ctx, 10*time.Second)
	work := fmt.Sprintf("%d pods of %d claims: ", registeredPods, registeredPods/podsPerClaim)
	began := time.Now()
	if err := r.ApplyRegistrar(ctx, r.bridge, "", "spec: {pods: {replicas: 1}}"); err != nil {
		return err
	}
	if err := r.waitPassing(ctx, registeredPods); err != nil {
		return err
	}
	took := time.Since(began)
	transactions, err := r.transactions(ctx)
	if err != nil {
		return err
	}
	b.table.add(work+"from a new ConsulRegistrar until Consul has all", fmt.Sprintf("%.1f s, in %d transactions", took.Seconds(), transactions), "≤ 10 s", took <= 10*time.Second)

	sleep(ctx, 10*time.Second)
	var latencies []time.Duration
	for n := range podChanges {
		latency, err := r.timeUnready(ctx, n*registeredPods/podChanges)
		if err != nil {
			return err
		}
		latencies = append(latencies, latency)
		sleep(ctx, 500*time.Millisecond)
	}
	slowest := slices.Max(latencies)
	b.table.add(work+"a pod that is no longer Ready", fmt.Sprintf("median %d ms, %d ms at worst", percentile(latencies, 50).Milliseconds(), slowest.Milliseconds()), "≤ 1 s", slowest <= time.Second)

	before, beforeErr := r.transactions(ctx)
	sleep(ctx, time.Minute)
	after, afterErr := r.transactions(ctx)
	b.table.add(work+"idle for a minute", fmt.Sprintf("%d writes to Consul", after-before), "0", after == before)
	return errors.Join(beforeErr, afterErr)
}

// claimPods returns when all pods are Ready, and the sink has applied their claims.
func (r *rig) claimPods(ctx context.Context) error {
	if err := r.prepareNamespaceOfPods(ctx); err != nil {
		return err
	}
	if err := r.Patch(ctx, r.bridge.Sink(), fmt.Sprintf("spec: {delegations: [{namespace: %s, services: ['app-*']}]}", podsNamespace)); err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for n := range registeredPods {
		group.Go(func() error {
			if err := r.CreateIdlePod(groupCtx, podsNamespace, claimedPod(n), map[string]string{"app": claimedService(n)}); err != nil {
				return err
			}
			return r.ReportPod(groupCtx, podsNamespace, claimedPod(n), podAddress(n), true)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	const claim = `{apiVersion: sinks.knative.dev/v1alpha1, kind: ServiceClaim, metadata: {name: %[1]s},
  spec: {sink: {name: istio, namespace: %[2]s}, service: %[1]s, port: 8080, podSelector: {app: %[1]s}, register: {}}}`
	for n := 0; n < registeredPods; n += podsPerClaim {
		if err := r.ApplyYAML(ctx, podsNamespace, fmt.Sprintf(claim, claimedService(n), namespace)); err != nil {
			return err
		}
	}
	last := kube.Ref{Kind: "serviceclaim", Namespace: podsNamespace, Name: claimedService(registeredPods - 1)}
	_, err := r.WaitCondition(ctx, last, kube.Condition{Type: "Applied", Status: "True"})
	return err
}

func (r *rig) waitPassing(ctx context.Context, want int) error {
	query := new(api.QueryOptions).WithContext(ctx)
	query.Filter = `Status == "passing"`
	for {
		checks, meta, err := r.consul.Client.Health().Node(stack.RegistrarNode, query)
		if err != nil || len(checks) == want {
			return err
		}
		query.WaitIndex = meta.LastIndex
		sleep(ctx, 100*time.Millisecond)
	}
}

// timeUnready counts from just before the pod's status is written, until a blocking query on its service returns.
func (r *rig) timeUnready(ctx context.Context, pod int) (time.Duration, error) {
	query := new(api.QueryOptions).WithContext(ctx)
	began := time.Now()
	if err := r.ReportPod(ctx, podsNamespace, claimedPod(pod), podAddress(pod), false); err != nil {
		return 0, err
	}
	for {
		passing, meta, err := r.consul.Client.Health().Service(claimedService(pod), "", true, query)
		if err != nil || len(passing) < podsPerClaim {
			return time.Since(began), err
		}
		query.WaitIndex = meta.LastIndex
	}
}

func (r *rig) transactions(ctx context.Context) (int, error) {
	registrar, err := r.pod(ctx, r.bridge.Registrar())
	if err != nil {
		return 0, err
	}
	metrics, err := registrar.Metrics(ctx)
	return int(metrics.Sum("eventing_consul_registrar_transactions_total")), err
}
