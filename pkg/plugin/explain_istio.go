package plugin

import (
	"context"
	"fmt"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// checkMeshConfig tells where the mesh config hides the namespace's entries, however right they are.
// discoverySelectors hide only what istiod reads from the API server, and not what it is served.
func checkMeshConfig(ctx context.Context, e *explainer, namespace string, isServed bool) {
	const unchecked = "Couldn't check whether discoverySelectors hides the namespace %s from Istio: %v"
	configMaps, err := readMeshConfigs(ctx, e)
	if err != nil {
		e.note(unchecked, namespace, err)
	}
	var undiscovered []string
	confined := 0
	for _, configMap := range configMaps {
		name := configMap.Namespace + "/" + configMap.Name
		seen, err := reachUnder(ctx, e, configMap, namespace)
		switch {
		case err != nil:
			e.note(unchecked, namespace, fmt.Errorf("ConfigMap %s: %w", name, err))
		case !seen.discovered:
			undiscovered = append(undiscovered, name)
		case seen.visibility == istiomesh.VisibleNowhere:
			confined++
			e.note("The serviceEntryVisibility in ConfigMap %s hides the hosts of the namespace %s from all %s.", name, namespace, seen.callers)
		case seen.visibility == istiomesh.VisibleInNamespace:
			confined++
			e.note("The serviceEntryVisibility in ConfigMap %s hides the hosts of the namespace %s from %s in other namespaces.", name, namespace, seen.callers)
		}
	}
	e.isConfined = len(configMaps) > 0 && confined+len(undiscovered) == len(configMaps)

	// Revisions may divide the namespaces among them, so one that sees this one is enough.
	tell := e.note
	if len(undiscovered) == len(configMaps) && !isServed {
		tell = e.find
	}
	for _, name := range undiscovered {
		tell("The discoverySelectors in ConfigMap %s don't match the namespace %s, so istiod ignores its entries. Give the namespace labels that match.", name, namespace)
	}
}

// readMeshConfigs gives every revision's, or the default one's to a user who may read only that.
func readMeshConfigs(ctx context.Context, e *explainer) ([]*corev1.ConfigMap, error) {
	all, err := e.ConfigMaps.List(ctx, e.istioNamespace, "")
	if apierrors.IsForbidden(err) {
		if one, getErr := e.ConfigMaps.Get(ctx, e.istioNamespace, istiomesh.ConfigName); getErr == nil {
			all = []*corev1.ConfigMap{one}
			err = nil
		}
	}
	return slices.DeleteFunc(all, func(configMap *corev1.ConfigMap) bool { return !istiomesh.IsConfig(configMap) }), err
}

// reach is how far one revision of Istio lets the namespace's entries be seen.
type reach struct {
	discovered bool
	visibility istiomesh.Visibility
	// callers are those that the visibility applies to.
	callers string
}

func reachUnder(ctx context.Context, e *explainer, configMap *corev1.ConfigMap, name string) (seen reach, err error) {
	config, err := istiomesh.ReadConfig(configMap)
	if err != nil {
		return reach{}, err
	}
	namespace := &corev1.Namespace{}
	if config.UsesLabels() {
		namespace, err = e.Namespaces.Get(ctx, "", name)
		if err != nil {
			return reach{}, err
		}
	}
	seen.callers = "ambient callers"
	if config.ServiceEntryVisibility.ApplyToSidecars {
		seen.callers = "callers"
	}
	seen.discovered, err = config.Discovers(namespace.Labels)
	if err != nil {
		return reach{}, err
	}
	seen.visibility, err = config.VisibilityOf(namespace.Labels)
	return seen, err
}

// noteExportTo takes the mesh's mode from the sink's status, which needs no further right.
func noteExportTo(e *explainer, sink *sinks.IstioSink, host *istio.ServiceEntry) {
	if !istiomesh.Restricts(host.Spec.ExportTo) {
		return
	}
	e.note("Not every namespace sees %s, since its exportTo is %q.", host.Spec.Hosts[0], host.Spec.ExportTo)
	honored := sink.Status.GetCondition(sinks.ConditionExportToHonored)
	switch {
	case honored.IsTrue() || e.isConfined:
	case honored.IsFalse():
		e.note("This mesh has ambient mode, whose callers ignore exportTo and see the hosts in every namespace.")
	default:
		e.note("If this mesh has ambient mode, those callers ignore exportTo and see the hosts in every namespace.")
	}
}
