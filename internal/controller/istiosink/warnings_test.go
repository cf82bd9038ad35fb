package istiosink

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/report"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestWhyUnheard(t *testing.T) {
	name := types.NamespacedName{Namespace: "mesh", Name: "consul"}
	found, badSignature := listedSource{name: name, signingSecret: "key"}, report.Fault{Reason: "BadSignature"}
	for _, test := range []struct {
		source  listedSource
		state   sinks.SourceState
		refusal report.Fault
		want    string
	}{
		{found, sinks.SourceHeard, report.Fault{}, ""},
		{found, sinks.SourceHeard, badSignature, ""}, // A stranger's request says nothing of the source.
		{found, sinks.SourceWaiting, report.Fault{}, "AwaitingListing"},
		{found, sinks.SourceSilent, report.Fault{}, "SourceSilent"},
		{found, sinks.SourceSilent, badSignature, "BadSignature"},
		{listedSource{name: name, signingSecret: "key", missing: true}, sinks.SourceHeard, report.Fault{}, "SourceNotFound"},
		{listedSource{name: name}, sinks.SourceWaiting, report.Fault{}, "SigningKeyMissing"},
	} {
		seen := report.Report{Delivery: test.refusal, Sources: []sinks.SourceStatus{{Name: name.String(), State: test.state}}}
		if got := whyUnheard([]listedSource{test.source}, seen).Reason; got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
