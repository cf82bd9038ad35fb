package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	corelisters "k8s.io/client-go/listers/core/v1"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
	knative "knative.dev/pkg/reconciler"
	"knative.dev/pkg/resolver"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/source/internal/resources"
)

type reconciler struct {
	image           string
	workloads       *workload.Reconciler
	sinks           *resolver.URIResolver
	trustBundles    corelisters.ConfigMapLister
	trustNamespaces []string
}

// ReconcileKind runs an adapter for the source, and tells in its status what the adapter sees.
func (r *reconciler) ReconcileKind(ctx context.Context, source *sources.ConsulSource) knative.Event {
	status := &source.Status
	conditions := source.Status.Manage()
	defer workload.LogFailures(ctx, &status.Status)()
	status.CloudEventAttributes = resources.EventAttributes(source)
	status.SigningSecret = workload.SigningSecret(source.Name, source.Spec.SigningSecret)

	adapter := workload.Workload{Owner: source, Component: component, Image: r.image, Pods: source.Spec.Pods}
	if err := r.reconcileSigningKey(ctx, source, adapter); err != nil {
		return workload.MarkFailed(conditions, err)
	}
	if err := validate(ctx, source); err != nil {
		conditions.MarkFalse(sources.ConditionSinkProvided, "InvalidSpec", "%v", err)
		return nil
	}
	sink, err := r.resolveSink(ctx, source)
	switch {
	case err == nil:
		status.MarkSink(sink)
	case apierrors.IsNotFound(err):
		// The sink or its kind is gone, so its last address may be someone else's by now.
		if err := r.workloads.ScaleToZero(ctx, adapter); err != nil {
			return workload.MarkFailed(conditions, err)
		}
		fallthrough
	case status.SinkURI == nil:
		conditions.MarkUnknown(common.ConditionDeployed, "SinkNotFound", "the adapter doesn't run until spec.sink has an address")
		conditions.MarkUnknown(sources.ConditionWatching, "SinkNotFound", "the adapter doesn't run until spec.sink has an address")
		status.MarkNoSink(err)
		return workload.Resync
	default:
		sink = &duckv1.Addressable{URL: status.SinkURI, CACerts: status.SinkCACerts, Audience: status.SinkAudience}
		conditions.MarkFalse(sources.ConditionSinkProvided, "SinkUnresolved", "%v; events still go to %s", err, publicURL(sink.URL))
	}
	status.Auth = &duckv1.AuthStatus{ServiceAccountName: new(adapter.Name())}

	trustBundle, err := r.reconcileTrustBundle(ctx, adapter, sink)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	destination := destinationName(source, r.workloads.DeployedVariable(adapter, program.EnvDestination))
	adapter.Env = append(adapter.Env, workload.Env(program.EnvDestination, destination))
	adapter, err = resources.Adapter(adapter, source, sink, trustBundle)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	state, err := r.workloads.Reconcile(ctx, adapter)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	report, current := state.Report()
	if state.Mark(conditions, sources.ConditionWatching, report, current) {
		status.Datacenter = report.Datacenter
		workload.SetTotals(ctx, source, &status.Totals, report.Totals)
		common.Warn(conditions, sources.ConditionDelivering, report.Delivery.Reason, report.Delivery.Message)
		common.Warn(conditions, sources.ConditionWatchingNormally, report.Warning.Reason, report.Warning.Message)
		common.ShowProblems(conditions, status.Problems, int(status.ProblemCount))
	}
	return workload.Resync
}

// validate checks what the CRD's rules can't.
func validate(ctx context.Context, source *sources.ConsulSource) error {
	if err := source.Spec.Sink.Validate(apis.AllowDifferentNamespace(ctx)); err != nil {
		return err.ViaField("sink")
	}
	if overrides := source.Spec.CloudEventOverrides; overrides != nil {
		if err := program.CheckOverrides(*overrides); err != nil {
			return fmt.Errorf("ceOverrides: %w", err)
		}
	}
	return nil
}

func (r *reconciler) resolveSink(ctx context.Context, source *sources.ConsulSource) (*duckv1.Addressable, error) {
	destination := source.Spec.Sink.DeepCopy()
	destination.SetDefaults(apis.WithinParent(ctx, source.ObjectMeta))
	sink, err := r.sinks.AddressableFromDestinationV1(ctx, *destination, source)
	if ref := destination.Ref; err != nil && ref != nil {
		cause := err
		for errors.Unwrap(cause) != nil {
			cause = errors.Unwrap(cause)
		}
		return nil, fmt.Errorf("%s %s/%s (%s) in spec.sink has no address: %w", ref.Kind, ref.Namespace, ref.Name, ref.APIVersion, cause)
	}
	return sink, err
}

// reconcileSigningKey makes a key once. Its Secret's entries are then the user's to rotate.
func (r *reconciler) reconcileSigningKey(ctx context.Context, source *sources.ConsulSource, adapter workload.Workload) error {
	if source.Spec.SigningSecret != "" {
		return nil
	}
	secret := resources.SigningSecret(adapter, source.Status.SigningSecret)
	_, err := workload.Ensure(ctx, r.workloads.Informers.Core().V1().Secrets().Lister().Secrets(source.Namespace), r.workloads.Client.CoreV1().Secrets(source.Namespace),
		secret, func(have, want *corev1.Secret) {
			if len(have.Data) == 0 {
				have.Data = want.Data
			}
		})
	if err != nil {
		return fmt.Errorf("reconciling the signing Secret: %w", err)
	}
	return nil
}

// reconcileTrustBundle copies the cluster's and the namespace's trust bundles to where the adapter can mount them,
// if its sink is HTTPS. It returns their content.
func (r *reconciler) reconcileTrustBundle(ctx context.Context, adapter workload.Workload, sink *duckv1.Addressable) (string, error) {
	if sink.URL.Scheme != "https" {
		return "", nil
	}
	meta := adapter.Meta(adapter.Name())
	all, err := r.trustBundles.List(labels.Everything())
	if err != nil {
		return "", err
	}
	certificates := sets.New[string]()
	for _, bundle := range all {
		if bundle.Namespace != meta.Namespace && !slices.Contains(r.trustNamespaces, bundle.Namespace) {
			continue
		}
		for _, pem := range bundle.Data {
			certificates.Insert(pem)
		}
		for _, pem := range bundle.BinaryData {
			certificates.Insert(strings.ToValidUTF8(string(pem), ""))
		}
	}
	if certificates.Len() == 0 {
		return "", nil
	}
	joined := strings.Join(sets.List(certificates), "\n")
	_, err = workload.Ensure(ctx, r.workloads.Informers.Core().V1().ConfigMaps().Lister().ConfigMaps(meta.Namespace), r.workloads.Client.CoreV1().ConfigMaps(meta.Namespace),
		resources.TrustBundle(adapter, joined),
		func(have, want *corev1.ConfigMap) { have.Data = want.Data })
	if err != nil {
		return "", fmt.Errorf("reconciling the trust bundle's ConfigMap: %w", err)
	}
	return joined, nil
}

// trustBundleSelector is Knative's label for ConfigMaps with certificates to trust.
const trustBundleSelector = "networking.knative.dev/trust-bundle=true"
