// Package istiomesh tells from the objects that Istio is installed with which callers see a sink's hosts. It is pure.
package istiomesh

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// InstallationSelector picks istiod's Deployments and the ConfigMap of Istio's CNI plugin, as its charts label them.
const InstallationSelector = "app in (istiod, istio-cni)"

// Mode is what a mesh's callers can be.
type Mode int

// Of two findings about one cluster, the later one in this list counts.
const (
	Unknown Mode = iota
	SidecarsOnly
	Ambient
)

// ModeOf judges by the objects of InstallationSelector. For Ambient, it also names the one that shows it.
func ModeOf(deployments []*appsv1.Deployment, configMaps []*corev1.ConfigMap) (mode Mode, evidence string) {
	var ambient []string
	add := func(found Mode, kind, namespace, name string) {
		mode = max(mode, found)
		if found == Ambient {
			ambient = append(ambient, fmt.Sprintf("%s %s/%s", kind, namespace, name))
		}
	}
	for _, deployment := range deployments {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			if container.Name == "discovery" {
				add(modeOfIstiod(container), "Deployment", deployment.Namespace, deployment.Name)
			}
		}
	}
	// The CNI plugin is there even where the control plane runs elsewhere.
	for _, configMap := range configMaps {
		add(modeOfFlag(configMap.Data["AMBIENT_ENABLED"]), "ConfigMap", configMap.Namespace, configMap.Name)
	}
	if len(ambient) > 0 {
		evidence = slices.Max(ambient) // The same one each time, or the status would never settle.
	}
	return mode, evidence
}

func modeOfIstiod(container corev1.Container) Mode {
	for _, variable := range slices.Backward(container.Env) {
		if variable.Name == "PILOT_ENABLE_AMBIENT" {
			return modeOfFlag(variable.Value)
		}
	}
	if len(container.EnvFrom) > 0 {
		return Unknown
	}
	return SidecarsOnly
}

func modeOfFlag(text string) Mode {
	on, err := strconv.ParseBool(text)
	switch {
	case err != nil:
		return Unknown
	case on:
		return Ambient
	}
	return SidecarsOnly
}

// Restricts reports whether an exportTo keeps a host from some namespace.
func Restricts(exportTo []string) bool {
	return slices.ContainsFunc(exportTo, func(namespace string) bool { return strings.TrimSpace(namespace) != "*" })
}

// IsExportedTo reports whether the sidecars of a namespace get a host with this exportTo from its own namespace.
func IsExportedTo(exportTo []string, own, namespace string) bool {
	return !Restricts(exportTo) || slices.Contains(exportTo, namespace) || namespace == own && slices.Contains(exportTo, ".")
}

// ReliesOnExportTo reports whether a sink restricts the hosts of any service.
func ReliesOnExportTo(spec sinks.IstioSinkSpec) bool {
	relies := Restricts(spec.ExportTo)
	for _, rule := range spec.Services {
		if strings.TrimSpace(string(rule.Name)) == "*" && rule.Match == nil && rule.ExportTo != nil {
			relies = false
		}
		relies = relies || Restricts(rule.ExportTo)
	}
	return relies
}
