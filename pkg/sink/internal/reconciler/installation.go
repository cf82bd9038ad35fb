package reconciler

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"knative.dev/pkg/apis"
	kubeclient "knative.dev/pkg/client/injection/kube/client"

	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// installation is the few objects that show whether Istio has ambient mode. They are of kinds that the controller
// may read anyway. A change in them reaches a sink's status at its next resync.
type installation struct {
	deployments appsinformers.DeploymentInformer
	configMaps  coreinformers.ConfigMapInformer
}

// watchInstallation returns when the caches are filled.
func watchInstallation(ctx context.Context) installation {
	factory := informers.NewSharedInformerFactoryWithOptions(kubeclient.Get(ctx), 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = istiomesh.InstallationSelector }))
	i := installation{factory.Apps().V1().Deployments(), factory.Core().V1().ConfigMaps()}
	// Start runs only the informers that were asked for.
	i.deployments.Informer()
	i.configMaps.Informer()
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return i
}

func (i installation) mode() (mode istiomesh.Mode, evidence string, err error) {
	deployments, deploymentsErr := i.deployments.Lister().List(labels.Everything())
	configMaps, configMapsErr := i.configMaps.Lister().List(labels.Everything())
	if err := errors.Join(deploymentsErr, configMapsErr); err != nil {
		return mode, "", fmt.Errorf("reading how Istio is installed: %w", err)
	}
	mode, evidence = istiomesh.ModeOf(deployments, configMaps)
	return mode, evidence, nil
}

// warnOfMCP tells where some of the mesh's callers get nothing from that output.
func (i installation) warnOfMCP(sink *sinks.IstioSink) error {
	mode, evidence, err := i.mode()
	if err != nil {
		return err
	}
	if mode != istiomesh.Ambient || !sink.Spec.Output.Is(sinks.OutputMCP) {
		return sink.Status.Manage().ClearCondition(sinks.ConditionAmbientServed)
	}
	common.Warn(sink.Status.Manage(), sinks.ConditionAmbientServed, "AmbientNotServed", evidence+" turns ambient mode on, and callers in that mode can't see hosts that are served by MCP: set output to Kubernetes unless all callers have sidecars")
	return nil
}

// warnOfExportTo tells whether the mesh's callers keep to the sink's exportTo. Like common.Warn, it goes after the
// conditions that count towards Ready.
func (i installation) warnOfExportTo(sink *sinks.IstioSink) error {
	const ignored = "callers in ambient mode ignore exportTo, and see the hosts in every namespace: to roll out in stages there, use hosts.suffix"
	conditions := sink.Status.Manage()
	if !istiomesh.ReliesOnExportTo(sink.Spec) {
		return conditions.ClearCondition(sinks.ConditionExportToHonored)
	}
	mode, evidence, err := i.mode()
	if err != nil {
		return err
	}
	switch mode {
	case istiomesh.Ambient:
		common.Warn(conditions, sinks.ConditionExportToHonored, "ExportToIgnored", evidence+" turns ambient mode on, and "+ignored)
	case istiomesh.SidecarsOnly:
		common.Warn(conditions, sinks.ConditionExportToHonored, "", "")
	default:
		// This may be a managed mesh of sidecars, so Ready doesn't take the reason on.
		conditions.SetCondition(apis.Condition{
			Type: sinks.ConditionExportToHonored, Status: corev1.ConditionUnknown, Severity: apis.ConditionSeverityWarning,
			Reason: "MeshModeUnknown", Message: "nothing in this cluster shows whether the mesh has ambient mode, and " + ignored,
		})
	}
	return nil
}
