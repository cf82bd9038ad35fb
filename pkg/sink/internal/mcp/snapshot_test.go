package mcp

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// The file is a shard as the first release with MCP stored it. It must never change.
func TestAStoredShardOpens(t *testing.T) {
	packed, err := os.ReadFile("testdata/" + shardKey)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := unpack(packed)
	if err != nil {
		t.Fatal(err)
	}
	if want := versionsOf(entriesOf(t, host("web", "web.service.consul"), workload("web", "web-1"))); !maps.Equal(versionsOf(entries), want) {
		t.Errorf("it has %v, and today's code would serve %v", versionsOf(entries), want)
	}
	stored, err := storedOf(entries)
	if err != nil || stored.ServiceEntries[0].Spec.Hosts[0] != "web.service.consul" || stored.WorkloadEntries[0].Spec.Address != "192.0.2.1" {
		t.Errorf("it decodes to %v: %v", stored, err)
	}
	for cut := range len(packed) {
		if _, err := unpack(packed[:cut]); err == nil {
			t.Fatalf("its first %d bytes passed for a shard", cut)
		}
	}
}

func TestAChangeTouchesOneShard(t *testing.T) {
	digests := func(changed string) (all [Shards]string) {
		var objects []output.Object
		for n := range 100 {
			objects = append(objects, host(fmt.Sprint(n), "1"), workload(fmt.Sprint(n), fmt.Sprint(n)))
		}
		objects[0] = host("0", changed)
		for i, shard := range split(entriesOf(t, objects...)) {
			all[i] = digestOf(shard)
		}
		return all
	}
	before, after, differing := digests("1"), digests("2"), 0
	for i := range Shards {
		if before[i] != after[i] {
			differing++
		}
	}
	if differing != 1 {
		t.Errorf("%d shards differ", differing)
	}
}

func TestAShardThatIsTooBigIsRefused(t *testing.T) {
	var noise strings.Builder
	for noise.Len() < 2*maxShardBytes {
		noise.WriteString(rand.Text())
	}
	if _, err := pack(entriesOf(t, host("a", noise.String()))); err == nil || !strings.Contains(err.Error(), "the limit is 1000") {
		t.Errorf("got %v", err)
	}
}

func TestWhatALeaderStartsFrom(t *testing.T) {
	of := func(at revision, complete bool, content string) state {
		return state{entriesOf(t, host("a", content)), at, complete}
	}
	objects := output.Stored{ServiceEntries: []*istio.ServiceEntry{host("a", "object"), host("b", "object")}}
	for _, object := range objects.ServiceEntries {
		object.CreationTimestamp = metav1.NewTime(epoch)
	}
	for name, test := range map[string]struct {
		saved, mirrored state
		written         output.Stored
		want            string
		complete        bool
	}{
		"nothing":                    {want: ""},
		"the snapshot":               {saved: of(2, true, "saved"), mirrored: of(1, true, "mirrored"), want: "saved", complete: true},
		"a newer mirror":             {saved: of(1, true, "saved"), mirrored: of(2, true, "mirrored"), want: "mirrored", complete: true},
		"a mirror over a part":       {saved: of(2, false, "saved"), mirrored: of(1, true, "mirrored"), want: "mirrored", complete: true},
		"a part":                     {saved: of(1, false, "saved"), want: "saved"},
		"the objects":                {written: objects, want: "object object", complete: true},
		"objects add to a snapshot":  {saved: of(1, true, "saved"), written: objects, want: "saved object", complete: true},
		"objects do not mend a part": {saved: of(1, false, "saved"), written: objects, want: "saved object"},
	} {
		start, err := startingState(epoch, test.saved, test.mirrored, test.written)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := storedOf(start.entries)
		var got []string
		for _, entry := range stored.ServiceEntries {
			if got = append(got, entry.Spec.Hosts[0]); !entry.CreationTimestamp.Time.Equal(epoch) {
				t.Errorf("%s: %s was created at %s", name, entry.Name, entry.CreationTimestamp)
			}
		}
		if err != nil || strings.Join(got, " ") != test.want || start.complete != test.complete {
			t.Errorf("%s: it has %q and is complete %t, want %q and %t: %v", name, got, start.complete, test.want, test.complete, err)
		}
	}
}
