package reconciler

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/logging"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sinklisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sinks/v1alpha1"
	sourcelisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

type reconciler struct {
	image     string
	workloads *workload.Reconciler
	sources   sourcelisters.ConsulSourceLister
	claims    sinklisters.ServiceClaimLister
	istio     installation
	cluster   *clusterViews
	snapshots snapshots
	grants    *grants
	census    *census
	features  func() features
	ingress   ingress
}

// ReconcileKind runs the sink's pods behind a Service, and tells in its status what they see.
func (r *reconciler) ReconcileKind(ctx context.Context, sink *sinks.IstioSink) knative.Event {
	defer workload.LogFailures(ctx, &sink.Status.Status)()
	sink.Spec = r.specInForce(ctx, sink)
	in := inputs{sources: r.lookUpSources(sink), flags: r.features()}
	state, err := r.reconcileObjects(ctx, sink, in)
	if err != nil {
		return workload.MarkFailed(sink.Status.Manage(), err)
	}
	if err := r.markStatus(ctx, sink, in, state); err != nil {
		return err
	}
	return workload.Resync
}

// inputs are read once in a pass, so that the objects and the status go by the same.
type inputs struct {
	sources []listedSource
	flags   features
}

// reconcileObjects keeps up the pods and all that they need, and puts their addresses in the status.
func (r *reconciler) reconcileObjects(ctx context.Context, sink *sinks.IstioSink, in inputs) (workload.State, error) {
	pods, err := newWorkload(sink, r.image, in.sources)
	if err != nil {
		return workload.State{}, err
	}
	// The snapshot and the Secret come first: the pods get their rights to those only once they are known to be this sink's.
	servesMCP, err := r.snapshots.reconcile(ctx, sink, pods, r.workloads.LastReport(pods))
	if err != nil {
		return workload.State{}, err
	}
	if servesMCP {
		pods, err = withMCP(pods, sink.Spec.MCP)
		if err != nil {
			return workload.State{}, err
		}
	}
	found, err := r.census.of(ctx, sink)
	if err != nil {
		return workload.State{}, err
	}
	if err := r.cluster.ensure(ctx, pods, found.share); err != nil {
		return workload.State{}, err
	}
	if err := r.reconcileAddresses(ctx, sink, pods, in.flags, servesMCP); err != nil {
		return workload.State{}, err
	}
	claims, err := claimsOf(r.claims, nameOf(sink))
	if err != nil {
		return workload.State{}, err
	}
	report := r.workloads.LastReport(pods)
	sink.Status.MatchedServices = matchedServices(sink, claims, report)
	granted, err := r.grants.reconcile(ctx, sink, claims, found.namespaces, report.Claims)
	if err != nil {
		return workload.State{}, err
	}
	sink.Status.ClaimNamespaces = granted
	r.census.keep(sink, granted)
	return r.workloads.Reconcile(ctx, pods)
}

// reconcileAddresses keeps up the ingress Secret and the Service. Afterwards the status has mcp if, and only if, the sink serves it.
func (r *reconciler) reconcileAddresses(ctx context.Context, sink *sinks.IstioSink, pods workload.Workload, flags features, servesMCP bool) error {
	caCerts, err := r.ingress.reconcile(ctx, sink, pods, flags, servesMCP)
	if err != nil {
		return err
	}
	service := newService(pods, flags)
	if servesMCP {
		service.Spec.Ports = append(service.Spec.Ports, mcpPorts(sink.Spec.MCP)...)
	}
	_, err = workload.Ensure(ctx, r.workloads.Informers.Core().V1().Services().Lister().Services(sink.Namespace),
		r.workloads.Client.CoreV1().Services(sink.Namespace), service, repairService)
	if err != nil {
		return fmt.Errorf("reconciling the Service: %w", err)
	}
	host := serviceHosts(pods)[0]
	sink.Status.AddressStatus = newAddresses(sink, flags, host, caCerts)
	if !servesMCP {
		return clearMCP(&sink.Status)
	}
	setMCPAddress(sink, host, caCerts)
	return nil
}

// markStatus sets the conditions. Those that count towards Ready come first, and the warnings after them.
func (r *reconciler) markStatus(ctx context.Context, sink *sinks.IstioSink, in inputs, state workload.State) error {
	conditions := sink.Status.Manage()
	markSourcesFound(conditions, in.sources)
	report, current := state.Report()
	// A pod that can't read its spec has no generation to tell, but does have a cause.
	current = current && (report.Generation == sink.Generation || report.Generation == 0)
	begun := state.Mark(conditions, sinks.ConditionWriting, report, current)
	if begun {
		if err := r.markReport(ctx, sink, in, report); err != nil {
			return err
		}
	}
	if sink.Status.MCP != nil && !conditions.GetCondition(common.ConditionDeployed).IsTrue() {
		markNoPod(sink)
	}
	if current {
		warn(sink, sinks.ConditionReceiving, whyRefusing(in.flags, report))
	}
	if err := warnOfClaims(sink); err != nil {
		return err
	}
	warn(sink, sinks.ConditionChangesApplied, whyPaused(sink)) // Last, so that it is the reason that kubectl shows.
	common.ShowProblems(conditions, sink.Status.Problems, int(sink.Status.ProblemCount))
	return nil
}

// markReport takes in the report of a leader that is at work.
func (r *reconciler) markReport(ctx context.Context, sink *sinks.IstioSink, in inputs, report lease.Report) error {
	if err := errors.Join(r.istio.warnOfExportTo(sink), r.istio.warnOfMCP(sink)); err != nil {
		return err
	}
	if sink.Status.MCP != nil && report.MCP != nil {
		if err := markMCP(sink, *report.MCP); err != nil {
			return err
		}
	}
	sink.Status.Sources = report.Sources
	sink.Status.Pause = report.Pause
	workload.SetTotals(ctx, sink, &sink.Status.Totals, report.Totals)
	warn(sink, sinks.ConditionSourcesHeard, whyUnheard(in.sources, report))
	warn(sink, sinks.ConditionRemovalsApplied, whyHeld(report))
	return nil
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
