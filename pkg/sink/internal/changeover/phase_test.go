package changeover

import (
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestPhases(t *testing.T) {
	const writing, written, removing, none = lease.ObjectsWriting, lease.ObjectsWritten, lease.ObjectsRemoving, lease.ObjectsNone
	synced, waiting := lease.Istiod{State: lease.IstiodSynced}, lease.Istiod{State: lease.IstiodWaiting}
	retired := func(istiods ...lease.Istiod) facts {
		return facts{output: "mcp", retired: " Kubernetes", istiods: istiods, hasObjects: true}
	}
	began := time.Unix(1000, 0)
	for name, test := range map[string]struct {
		from  lease.ObjectsState
		after time.Duration
		facts facts
		want  lease.ObjectsState
	}{
		"writes are pending":                 {writing, 0, facts{hasPending: true}, writing},
		"all is written":                     {writing, 0, facts{}, written},
		"churn doesn't undo that":            {written, 0, facts{hasPending: true}, written},
		"an istiod alone retires nothing":    {written, time.Hour, facts{output: "MCP", istiods: []lease.Istiod{synced}}, written},
		"retired, with no istiod":            {written, time.Hour, retired(), written},
		"retired, while one istiod waits":    {written, time.Hour, retired(synced, waiting), written},
		"retired":                            {written, 0, retired(synced), removing},
		"objects are left":                   {removing, time.Hour, retired(), removing},
		"istiod may not know they are gone":  {removing, forgetAfter - 1, facts{output: "MCP"}, removing},
		"it does by now":                     {removing, forgetAfter, facts{output: "MCP"}, none},
		"back to Kubernetes":                 {none, 0, facts{}, writing},
		"back to Kubernetes amid a removal":  {removing, 0, facts{output: "Kubernetes"}, writing},
		"a stray object starts no migration": {none, 0, facts{output: "MCP", hasObjects: true}, none},
	} {
		if got := (phase{objects: test.from, lastSeen: began}).next(began.Add(test.after), test.facts).objects; got != test.want {
			t.Errorf("%s: %s became %s, want %s", name, test.from, got, test.want)
		}
	}
}

func TestANewLeaderGoesOnFromTheLastOnesPhase(t *testing.T) {
	for last, want := range map[lease.ObjectsState]lease.ObjectsState{
		lease.ObjectsWritten: lease.ObjectsWriting, lease.ObjectsRemoving: lease.ObjectsRemoving, lease.ObjectsNone: lease.ObjectsNone,
	} {
		if got := firstPhase(time.Time{}, sinks.OutputMCP, last, true).objects; got != want {
			t.Errorf("with an object in the cluster, %s became %s, want %s", last, got, want)
		}
	}
}
