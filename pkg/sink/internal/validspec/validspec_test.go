package validspec

import (
	"reflect"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestAnInvalidSpecChangesOnlyThePauseAndThePods(t *testing.T) {
	valid := sinks.IstioSinkSpec{Sources: []sinks.Source{{Name: "consul"}}, Services: []sinks.ServiceRule{{Name: "web"}}}
	valid.Services[0].Hosts.Aliases = []string{} // An empty list is a choice, and must stay one.
	packed, err := lease.Pack(valid)
	if err != nil {
		t.Fatal(err)
	}
	edited := &sinks.IstioSink{Spec: sinks.IstioSinkSpec{
		Sources: []sinks.Source{{Name: "west"}, {Name: "west"}}, Output: "MCP", RetiredOutput: "Kubernetes", Paused: true, Pods: common.Pods{Replicas: new(int32(3))},
	}}
	want := valid
	want.Paused = true
	want.Pods = edited.Spec.Pods
	if inForce, invalid := InForce(edited, packed); invalid == nil || !reflect.DeepEqual(inForce.Spec, want) {
		t.Errorf("got %+v and %v, want %+v", inForce, invalid, want)
	}
	for _, stored := range []string{"", "damaged"} {
		if inForce, invalid := InForce(edited, stored); invalid == nil || inForce != nil {
			t.Errorf("with %q stored: got %+v and %v", stored, inForce, invalid)
		}
	}
}
