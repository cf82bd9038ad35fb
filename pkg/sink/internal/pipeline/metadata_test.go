package pipeline

import (
	"testing"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

func TestAnnotationsOfEntryMetadata(t *testing.T) {
	const update = "update ServiceEntry mesh/east"
	plain, annotated := sinkOf("east"), sinkOf("east")
	annotated.Spec.EntryMetadata.Annotations = map[string]sinks.EntryAnnotationValue{"ours": "set"}
	f := &fixture{t: t, now: time.Unix(1e9, 0), objects: map[output.Key]output.Object{}}
	f.start(plain)
	hear := func() { f.hear("east", "web", "10.0.0.1") }
	hear()
	f.settle()
	var host output.Key
	for key := range f.objects {
		if key.Kind == output.ServiceEntry {
			host = key
		}
	}
	annotate := func(key string) {
		f.objects[host].GetAnnotations()[key] = "by-hand"
		f.objects[host].SetResourceVersion(f.nextVersion())
		f.scheduler.Observe(f.objects[host])
	}
	for _, step := range []struct {
		name         string
		do           func()
		writes, ours string
	}{
		{"others annotate", func() { annotate("ours"); annotate("theirs") }, "", "by-hand"},
		{"the setting takes a key over", func() { f.Configure(f.now, f.configOf(annotated)) }, update, "set"},
		{"a hand edit", func() { annotate("ours") }, update, "set"},
		{"a restart", func() { f.start(annotated) }, "", "set"},
		{"the source is heard again", hear, "", "set"},
		{"the key is removed while the sink is down", func() { f.start(plain); hear() }, update, ""},
	} {
		step.do()
		wrote, annotations := f.settle(), f.objects[host].GetAnnotations()
		if wrote != step.writes || annotations["ours"] != step.ours || annotations["theirs"] != "by-hand" {
			t.Fatalf("%s: wrote %q and left %v, want %q and ours=%q beside theirs", step.name, wrote, annotations, step.writes, step.ours)
		}
	}
}
