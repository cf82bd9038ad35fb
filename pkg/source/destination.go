package source

import (
	"cmp"
	"fmt"
	"net/url"

	"knative.dev/pkg/apis"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// destinationName says where a source's adapter sends events, for its messages. It needs status.sinkUri.
// deployed is the name that the adapter has so far.
func destinationName(source *sources.ConsulSource, deployed string) string {
	ref := source.Spec.Sink.Ref
	switch {
	case !source.Status.GetCondition(sources.ConditionSinkProvided).IsTrue():
		// While spec.sink can't be resolved, events go to the last address, which may be another object's.
		return cmp.Or(deployed, publicURL(source.Status.SinkURI))
	case ref == nil:
		return publicURL(source.Status.SinkURI)
	case ref.Namespace == "" || ref.Namespace == source.Namespace:
		return ref.Kind + " " + ref.Name
	}
	return fmt.Sprintf("%s %s/%s", ref.Kind, ref.Namespace, ref.Name)
}

// publicURL leaves out the user, the password and the query, which may be secrets.
func publicURL(address *apis.URL) string {
	return fmt.Sprintf("%.200s", &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath})
}
