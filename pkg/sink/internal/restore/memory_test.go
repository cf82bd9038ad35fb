//go:build simulation

package restore

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes/queuetest"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// host carries where it was read in its port, which a restored host keeps.
func host(service string, port uint32) *istio.ServiceEntry {
	return &istio.ServiceEntry{
		ObjectMeta: metav1.ObjectMeta{
			Name: service, Namespace: "mesh", Labels: map[string]string{translate.LabelSink: "istio"},
			Annotations: map[string]string{translate.AnnotationService: service, translate.AnnotationSource: "mesh/consul"},
		},
		Spec: networking.ServiceEntry{Hosts: []string{service + ".service.consul"}, Ports: []*networking.ServicePort{{Name: "main", Number: port}}},
	}
}

// idleWriter is never run.
type idleWriter struct{ *kubernetes.Scheduler }

func (idleWriter) Run(context.Context)              {}
func (idleWriter) Drain(context.Context) error      { return nil }
func (idleWriter) Foreign() <-chan []output.Foreign { return nil }

func TestWhichMemoryWins(t *testing.T) {
	const inCluster, served, waited = 1, 2, 3
	waiting, _, err := backlog.Collect([]string{"a"}, func(string) []output.Object { return []output.Object{host("a", waited)} }).Encode()
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		servesMCP, hasServed, isPaused bool
		objects                        lease.ObjectsState
		want                           string
		awaitsCatalog                  bool
	}{
		"the objects":                        {want: "a:1 b:1"},
		"the backlog in a pause":             {isPaused: true, want: "a:3 b:1"},
		"all the objects, for MCP":           {servesMCP: true, want: "a:1 b:1"},
		"some of the objects, for MCP":       {servesMCP: true, objects: lease.ObjectsWriting, want: "a:1 b:1", awaitsCatalog: true},
		"what was served":                    {servesMCP: true, hasServed: true, objects: lease.ObjectsWriting, want: "a:2 b:1"},
		"the backlog before what was served": {servesMCP: true, hasServed: true, isPaused: true, want: "a:3 b:1"},
		"no retired object":                  {servesMCP: true, hasServed: true, objects: lease.ObjectsNone, want: "a:2"},
	} {
		t.Run(name, func(t *testing.T) {
			sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: "mesh"}}
			sink.Spec = sinks.IstioSinkSpec{Sources: []sinks.Source{{Name: "consul"}}, Paused: test.isPaused}
			config, err := pipeline.NewConfig(sink)
			if err != nil {
				t.Fatal(err)
			}
			memory := Memory{
				Notes:     Notes{Backlog: waiting, Objects: test.objects},
				InCluster: output.Stored{ServiceEntries: []*istio.ServiceEntry{host("a", inCluster), host("b", inCluster)}},
			}
			store := &mcp.Store{}
			if test.hasServed {
				if _, _, err := store.Served().Lead(time.Now, []output.Object{host("a", served)}, true); err != nil {
					t.Fatal(err)
				}
			}
			if test.servesMCP {
				memory.Served = store.Served()
			}
			writer := idleWriter{kubernetes.NewScheduler(types.NamespacedName{}, nil, time.Now, queuetest.New(time.Now).Wrap)}
			restored, err := memory.Restore(t.Context(), Start{Now: time.Now, Config: config, Spec: sink.Spec, NewWriter: func() changeover.Writer { return writer }})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, service := range []string{"a", "b"} {
				for _, object := range restored.Pipeline.Objects(service) {
					got = append(got, fmt.Sprint(service, ":", object.(*istio.ServiceEntry).Spec.Ports[0].Number))
				}
			}
			if strings.Join(got, " ") != test.want || restored.Output.AwaitsCatalog() != test.awaitsCatalog {
				t.Errorf("restored %q, and it awaits the catalog: %t; want %q and %t", got, restored.Output.AwaitsCatalog(), test.want, test.awaitsCatalog)
			}
		})
	}
}

func TestARemovalThatWaitedInAPauseStillWaitsAfterARestart(t *testing.T) {
	served, _, err := (&mcp.Store{}).Served().Lead(time.Now, []output.Object{host("gone", 1)}, true)
	if err != nil {
		t.Fatal(err)
	}
	served.SetPaused(true)
	served.Advance(func(string, string) bool { return false })
	if waiting := served.Waiting(); waiting["gone"] != 1 || !served.Holds("gone", "mesh") {
		t.Errorf("%v wait, want the removal of a host that is still served", waiting)
	}
}

func TestNotesOutlastALeaderThatNeverStarts(t *testing.T) {
	notes := Notes{ValidSpec: "spec", Backlog: "backlog", Objects: lease.ObjectsRemoving}
	read, err := ReadNotes(notes.Annotations(lease.Report{Starting: true}))
	if err != nil || !reflect.DeepEqual(read, notes) {
		t.Errorf("read %+v with the error %v, want %+v", read, err, notes)
	}
}

func TestADamagedCheckpointCostsNoOtherNote(t *testing.T) {
	annotations := Notes{ValidSpec: "spec"}.Annotations(lease.Report{})
	annotations[checkpointAnnotation] = "{"
	if read, err := ReadNotes(annotations); err == nil || read.ValidSpec != "spec" {
		t.Errorf("read %+v with the error %v", read, err)
	}
}
