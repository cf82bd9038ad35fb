package reconciler

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/logging"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sourcelisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

type reconciler struct {
	image     string
	workloads *workload.Reconciler
	sources   sourcelisters.ConsulSourceLister
	istio     installation
	cluster   *clusterViews
	snapshots snapshots
	grants    *grants
	census    *census
	features  func() features
	policies  *policyReader
}

// ReconcileKind runs the sink's pods behind a Service, and tells in its status what they see.
func (r *reconciler) ReconcileKind(ctx context.Context, sink *sinks.IstioSink) knative.Event {
	status, conditions := &sink.Status, sink.Status.Manage()
	defer workload.LogFailures(ctx, &status.Status)()
	sink.Spec = r.specInForce(ctx, sink)
	listed := r.lookUpSources(sink)
	pods := newWorkload(sink, r.image, listed)
	flags := r.features()

	// The snapshot and the Secret come first: the pods get their rights to those only once they are known to be this sink's.
	servesMCP, err := r.reconcileSnapshot(ctx, sink, pods)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	found, err := r.census.of(ctx, sink)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	if err := r.cluster.ensure(ctx, pods, found.share); err != nil {
		return workload.MarkFailed(conditions, err)
	}
	service := newService(pods, flags)
	if servesMCP {
		pods, service.Spec.Ports = withMCP(pods, sink.Spec.MCP), append(service.Spec.Ports, mcpPorts(sink.Spec.MCP)...)
	}
	caCerts, err := r.reconcileIngress(ctx, sink, pods, flags, servesMCP)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	_, err = workload.Ensure(ctx, r.workloads.Informers.Core().V1().Services().Lister().Services(sink.Namespace),
		r.workloads.Client.CoreV1().Services(sink.Namespace), service, func(have, want *corev1.Service) {
			have.Spec.Selector, have.Spec.Ports = want.Spec.Selector, want.Spec.Ports
		})
	if err != nil {
		return workload.MarkFailed(conditions, fmt.Errorf("reconciling the Service: %w", err))
	}
	status.AddressStatus = newAddresses(sink, flags, serviceHosts(pods)[0], caCerts)
	if servesMCP {
		setMCPAddress(sink, serviceHosts(pods)[0], caCerts)
	} else if err := clearMCP(status); err != nil {
		return err
	}

	if status.ClaimNamespaces, err = r.grants.reconcile(ctx, sink, pods, found.namespaces, r.workloads.LastReport(pods).Claims); err != nil {
		return workload.MarkFailed(conditions, err)
	}
	r.census.keep(sink, status.ClaimNamespaces)

	state, err := r.workloads.Reconcile(ctx, pods)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	report, current := state.Report()
	// A pod that can't read its spec has no generation to tell, but does have a cause.
	current = current && (report.Generation == sink.Generation || report.Generation == 0)
	if state.Mark(conditions, sinks.ConditionWriting, report, current) {
		if err := errors.Join(r.istio.warnOfExportTo(sink), r.istio.warnOfMCP(sink)); err != nil {
			return err
		}
		if servesMCP && report.MCP != nil {
			if err := markMCP(sink, *report.MCP); err != nil {
				return err
			}
		}
		status.Sources = report.Sources
		workload.SetTotals(ctx, sink, &status.Totals, report.Totals)
		unheard, held := whyUnheard(listed, report), whyHeld(report)
		common.Warn(conditions, sinks.ConditionSourcesHeard, unheard.Reason, unheard.Message)
		common.Warn(conditions, sinks.ConditionRemovalsApplied, held.Reason, held.Message)
		status.Pause = report.Pause
	}
	if servesMCP && !conditions.GetCondition(common.ConditionDeployed).IsTrue() {
		markNoPod(sink)
	}
	if current {
		refusing := whyRefusing(flags, report)
		common.Warn(conditions, sinks.ConditionReceiving, refusing.Reason, refusing.Message)
	}
	if err := warnOfClaims(status); err != nil {
		return err
	}
	paused := whyPaused(sink) // Last, so that it is the reason that kubectl shows.
	common.Warn(conditions, sinks.ConditionChangesApplied, paused.Reason, paused.Message)
	return workload.Resync
}

// specInForce keeps an invalid spec from changing anything. The pod reports why it is invalid.
func (r *reconciler) specInForce(ctx context.Context, sink *sinks.IstioSink) sinks.IstioSinkSpec {
	inForce, invalid := validspec.InForce(sink, r.workloads.Stored(sink, validspec.Annotation))
	if invalid != nil {
		logging.FromContext(ctx).Debugw("The sink's spec is not in force", "error", invalid)
	}
	if inForce != nil {
		return inForce.Spec
	}
	spec := sink.Spec
	spec.RetiredOutput = ""
	return spec
}

// ObserveDeletion takes back the rights that no owner reference can reach.
func (r *reconciler) ObserveDeletion(ctx context.Context, sink types.NamespacedName) error {
	return r.grants.revokeAll(ctx, sink)
}

func (r *reconciler) lookUpSources(sink *sinks.IstioSink) []listedSource {
	listed := make([]listedSource, len(sink.Spec.Sources))
	for i, ref := range sink.Spec.Sources {
		name := ref.In(sink.Namespace)
		listed[i] = listedSource{name: name, signingSecret: string(ref.SigningSecret)}
		if ref.SigningSecret != "" || name.Namespace != sink.Namespace {
			continue
		}
		var own common.ObjectName
		if source, err := r.sources.ConsulSources(name.Namespace).Get(name.Name); err == nil {
			own = source.Spec.SigningSecret
		} else {
			listed[i].missing = true
		}
		listed[i].signingSecret = workload.SigningSecret(name.Name, own)
	}
	return listed
}
