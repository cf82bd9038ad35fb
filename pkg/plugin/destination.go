package plugin

import (
	"errors"
	"slices"
	"strings"

	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/trigger"
)

var sinkPrefixes = map[string]duckv1.KReference{
	"broker":    {APIVersion: trigger.APIVersion, Kind: "Broker"},
	"channel":   {APIVersion: "messaging.knative.dev/v1", Kind: "Channel"},
	"ksvc":      {APIVersion: "serving.knative.dev/v1", Kind: "Service"},
	"svc":       {APIVersion: "v1", Kind: "Service"},
	"service":   {APIVersion: "v1", Kind: "Service"},
	"istiosink": {APIVersion: "sinks.knative.dev/v1alpha1", Kind: "IstioSink"},
}

// parseSink reads kn's notation, in which a bare name is a Knative Service.
func parseSink(text string) (duckv1.Destination, error) {
	if strings.Contains(text, "://") {
		uri, err := apis.ParseURL(text)
		if err != nil || uri.Host == "" || uri.Scheme != "http" && uri.Scheme != "https" {
			return duckv1.Destination{}, errors.New("a URL must be http or https, with a host")
		}
		return duckv1.Destination{URI: uri}, nil
	}
	parts := strings.Split(text, ":")
	if len(parts) == 1 {
		parts = []string{"ksvc", text}
	}
	ref, known := sinkPrefixes[strings.ToLower(parts[0])]
	if !known || len(parts) > 3 || slices.Contains(parts, "") {
		return duckv1.Destination{}, errors.New("must be a URL or kind:name[:namespace], where kind is broker, channel, ksvc, svc or istiosink")
	}
	ref.Name = strings.TrimSpace(parts[1])
	if len(parts) == 3 {
		ref.Namespace = strings.TrimSpace(parts[2])
	}
	return duckv1.Destination{Ref: &ref}, nil
}

// formatSink writes what parseSink reads, where it can.
func formatSink(sink duckv1.Destination) string {
	ref := sink.Ref
	if ref == nil {
		return sink.URI.URL().Redacted()
	}
	prefix := strings.ToLower(ref.Kind)
	if ref.Kind == "Service" {
		prefix = "ksvc"
		if ref.APIVersion == "v1" {
			prefix = "svc"
		}
	}
	return strings.TrimSuffix(prefix+":"+ref.Name+":"+ref.Namespace, ":")
}
