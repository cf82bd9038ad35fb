package kubernetes

import (
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

func named(name, address string) output.Object {
	e := entry(name, address)
	e.Labels[translate.LabelWorkloadName] = "web"
	return e
}

func TestOneEntryAtAnAddressHasTheWorkloadName(t *testing.T) {
	f := newFixture(t)
	expect := func(writes string, holders ...string) {
		t.Helper()
		f.expect(time.Second, writes)
		var got []string
		for key, o := range f.inventory.objects {
			if o.seen != nil && (o.Object == nil || o.Object.Workload != 0) {
				got = append(got, key.Name)
			}
		}
		if slices.Sort(got); !slices.Equal(got, holders) {
			t.Errorf("after %q, %v have the name, want %v", writes, got, holders)
		}
	}
	f.want(named("a", "1"), named("b", "1"), named("c", "2"))
	expect("create a, create b, create c", "a", "c")
	f.want(named("b", "1"), named("a", "1"), named("c", "2"))
	expect("", "a", "c")

	t.Log("The name passes on only when its holder is gone, or has moved.")
	f.want(named("b", "1"), named("d", "2"))
	expect("create d | delete a, delete c", "a", "c")
	f.ObserveDeleted(entryKey("a"), f.nextVersion())
	f.ObserveDeleted(entryKey("c"), f.nextVersion())
	expect("update b, update d", "b", "d")
	f.want(named("b", "3"), named("d", "2"), named("e", "1"))
	expect("update b, create e | update e", "b", "d", "e")

	t.Log("A second holder that someone else has applied gives it up.")
	f.see(named("f", "1"))
	f.want(named("b", "3"), named("d", "2"), named("e", "1"), named("f", "1"))
	expect("update f", "b", "d", "e")
}
