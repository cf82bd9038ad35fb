package sink

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestAnInvalidSpecLeavesTheLastValidOneInForce(t *testing.T) {
	s := newTestSession(t.Context())
	apply := func(generation int64, names ...common.ObjectName) {
		sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: "mesh", Generation: generation}}
		for _, name := range names {
			sink.Spec.Sources = append(sink.Spec.Sources, sinks.Source{Name: name})
		}
		s.inputs.setSink(t.Context(), sink)
	}
	apply(1, "east")
	l := s.lead(t, &fakeOutput{})
	expect := func(want string) {
		t.Helper()
		l.take(s.inputs.current())
		failure, _ := s.inputs.failures.first()
		if got := fmt.Sprintf("east %t, west %t, %q", l.Lists("mesh/east"), l.Lists("mesh/west"), failure.Reason); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	apply(2, "west", "west")
	expect(`east true, west false, "InvalidSpec"`)
	apply(3, "west")
	expect(`east false, west true, ""`)
}
