package sink

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

type discard struct{}

func (discard) Set(string, []output.Object, output.Cause) {}
func (discard) IsWritten(string, string) bool             { return true }

func TestAnInvalidSpecLeavesTheLastValidOneInForce(t *testing.T) {
	s := newSession(t.Context(), &process{gate: receiver.NewGate(nil)}, nil)
	s.setCluster(&clusterview.View{})
	apply := func(generation int64, names ...common.ObjectName) {
		sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: "mesh", Generation: generation}}
		for _, name := range names {
			sink.Spec.Sources = append(sink.Spec.Sources, sinks.Source{Name: name})
		}
		s.specHandler(t.Context()).Changed(sink)
	}
	expect := func(want string) {
		t.Helper()
		if got := fmt.Sprintf("east %t, west %t, %q", s.Lists("mesh/east"), s.Lists("mesh/west"), s.failures[checkingSpec].Reason); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	apply(1, "east")
	s.pipeline = pipeline.New(time.Now(), *s.config, catalog.Checkpoint{}, output.Stored{}, discard{})
	apply(2, "west", "west")
	expect(`east true, west false, "InvalidSpec"`)
	apply(3, "west")
	expect(`east false, west true, ""`)
}
