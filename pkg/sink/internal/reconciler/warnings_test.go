package reconciler

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestWhyUnheard(t *testing.T) {
	name := types.NamespacedName{Namespace: "mesh", Name: "consul"}
	found, badSignature := listedSource{name: name, signingSecret: "key"}, lease.Condition{Reason: "BadSignature"}
	for _, test := range []struct {
		source  listedSource
		state   sinks.SourceState
		refusal lease.Condition
		want    string
	}{
		{found, sinks.SourceHeard, lease.Condition{}, ""},
		{found, sinks.SourceHeard, badSignature, ""}, // A stranger's request says nothing of the source.
		{found, sinks.SourceWaiting, lease.Condition{}, "AwaitingListing"},
		{found, sinks.SourceSilent, lease.Condition{}, "SourceSilent"},
		{found, sinks.SourceSilent, badSignature, "BadSignature"},
		{listedSource{name: name, signingSecret: "key", missing: true}, sinks.SourceHeard, lease.Condition{}, "SourceNotFound"},
		{listedSource{name: name}, sinks.SourceWaiting, lease.Condition{}, "SigningKeyMissing"},
	} {
		seen := lease.Report{Delivery: test.refusal, Sources: []sinks.SourceStatus{{Name: name.String(), State: test.state}}}
		if got := whyUnheard([]listedSource{test.source}, seen).Reason; got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
