// Package cluster reads and writes the few kinds that the plugin deals with, through one dynamic client.
package cluster

import (
	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

const fieldManager = "kn-source-consul"

// Cluster is an API server, and the namespace that the user means.
type Cluster struct {
	Namespace string

	Sources         Kind[sources.ConsulSource]
	Sinks           Kind[sinks.IstioSink]
	Claims          Kind[sinks.ServiceClaim]
	Registrars      Kind[registrars.ConsulRegistrar]
	Brokers         Kind[duckv1.KResource]
	Triggers        Kind[trigger.Trigger]
	Secrets         Kind[corev1.Secret]
	ConfigMaps      Kind[corev1.ConfigMap]
	Pods            Kind[corev1.Pod]
	Namespaces      Kind[corev1.Namespace]
	ServiceEntries  Kind[istio.ServiceEntry]
	WorkloadEntries Kind[istio.WorkloadEntry]
}

// New makes no request.
func New(client dynamic.Interface, namespace string) *Cluster {
	eventing := schema.FromAPIVersionAndKind(trigger.APIVersion, "").GroupVersion()
	at := func(version schema.GroupVersion, kind, plural string) Resource {
		return Resource{Name: kind, client: client.Resource(version.WithResource(plural))}
	}
	c := &Cluster{Namespace: namespace}
	c.Sources.Resource = at(sources.SchemeGroupVersion, "ConsulSource", "consulsources")
	c.Sinks.Resource = at(sinks.SchemeGroupVersion, "IstioSink", "istiosinks")
	c.Claims.Resource = at(sinks.SchemeGroupVersion, "ServiceClaim", "serviceclaims")
	c.Registrars.Resource = at(registrars.SchemeGroupVersion, "ConsulRegistrar", "consulregistrars")
	c.Brokers.Resource = at(eventing, "Broker", "brokers")
	c.Triggers.Resource = at(eventing, "Trigger", "triggers")
	c.Secrets.Resource = at(corev1.SchemeGroupVersion, "Secret", "secrets")
	c.ConfigMaps.Resource = at(corev1.SchemeGroupVersion, "ConfigMap", "configmaps")
	c.Pods.Resource = at(corev1.SchemeGroupVersion, "Pod", "pods")
	c.Namespaces.Resource = at(corev1.SchemeGroupVersion, "Namespace", "namespaces")
	c.ServiceEntries.Resource = at(istio.SchemeGroupVersion, "ServiceEntry", "serviceentries")
	c.WorkloadEntries.Resource = at(istio.SchemeGroupVersion, "WorkloadEntry", "workloadentries")
	return c
}
