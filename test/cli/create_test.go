package cli_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
)

const createFlags = " --address consul.example --istio --no-wait"

func TestSourcesCreatedAtOnceShareOneSinkAndOneTrigger(t *testing.T) {
	n, want := newNamespace(t, "mesh"), []string{"a", "b", "c", "d", "e", "f", "g"}
	var commands sync.WaitGroup
	for _, name := range want {
		commands.Go(func() {
			out := &screen{}
			if plugin.Run(t.Context(), n.args("create "+name+createFlags), genericiooptions.IOStreams{Out: out, ErrOut: out}) != 0 {
				t.Error(out)
			}
		})
	}
	commands.Wait()
	if got := slices.Sorted(strings.FieldsSeq(n.get("istiosink/istio", "{.spec.sources[*].name}"))); !slices.Equal(got, want) {
		t.Errorf("the sink lists %q, want %q", got, want)
	}
	if got := strings.Fields(n.get("triggers", "{.items[*].metadata.name}")); len(got) != 1 {
		t.Errorf("the Triggers are %q, want one", got)
	}
}

func TestUpdateRemovesALabel(t *testing.T) {
	n := newNamespace(t, "mesh")
	n.says("create consul --label a=1 --label b=2"+createFlags, 0)
	n.says("update consul --label a- --no-wait", 0)
	n.says("describe consul", 0, `^Labels: +b=2$`)
}

func TestBridgesShareABrokerInAnotherNamespace(t *testing.T) {
	shared, east, west := newNamespace(t, "shared"), newNamespace(t, "east"), newNamespace(t, "west")
	flags := createFlags + " --sink broker:default:" + shared.name
	east.says("create consul"+flags, 0, `Trigger 'consul-to-istio' created in namespace '`+shared.name)
	west.says("create consul"+flags, 0, `Trigger 'consul-to-istio-2' created in namespace '`+shared.name)
	west.says("create second"+flags, 0, `Trigger 'consul-to-istio-2' unchanged`)
	if got, want := shared.get("triggers", "{.items[*].spec.subscriber.ref.namespace}"), east.name+" "+west.name; got != want {
		t.Errorf("the Triggers feed the sinks in %q, want %q", got, want)
	}
}

func TestSourceIsCreatedAgainOnAnotherBroker(t *testing.T) {
	n := newNamespace(t, "mesh")
	n.says("create consul"+createFlags, 0)
	n.says("delete consul", 0)
	n.says("create consul --sink broker:kafka"+createFlags, 0, `IstioSink 'istio' unchanged`, `Trigger 'consul-to-istio-2' created`)
	n.says("create second"+createFlags+" --sink broker:other", 0, `Trigger 'second-to-istio' created`)
}
