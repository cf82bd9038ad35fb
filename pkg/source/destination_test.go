package source

import (
	"testing"

	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestDestinationName(t *testing.T) {
	address, err := apis.ParseURL("https://user:password@hooks.example:8443/consul?key=secret#secret")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		ref            *duckv1.KReference
		unresolved     bool
		deployed, want string
	}{
		"a ref":             {ref: &duckv1.KReference{Kind: "Broker", Name: "default"}, want: "Broker default"},
		"its own namespace": {ref: &duckv1.KReference{Kind: "Broker", Namespace: "mesh", Name: "default"}, want: "Broker default"},
		"another namespace": {ref: &duckv1.KReference{Kind: "Channel", Namespace: "shop", Name: "all"}, want: "Channel shop/all"},
		"a URL":             {want: "https://hooks.example:8443/consul"},
		"the last name":     {ref: &duckv1.KReference{Kind: "Broker", Name: "new"}, unresolved: true, deployed: "Broker old", want: "Broker old"},
		"the last address":  {ref: &duckv1.KReference{Kind: "Broker", Name: "new"}, unresolved: true, want: "https://hooks.example:8443/consul"},
	} {
		source := &sources.ConsulSource{}
		source.Namespace, source.Spec.Sink.Ref = "mesh", c.ref
		source.Status.MarkSink(&duckv1.Addressable{URL: address})
		if c.unresolved {
			source.Status.Manage().MarkFalse(sources.ConditionSinkProvided, "SinkUnresolved", "no address")
		}
		if got := destinationName(source, c.deployed); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
