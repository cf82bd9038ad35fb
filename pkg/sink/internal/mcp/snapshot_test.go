package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"knative.dev/pkg/logging"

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

// fixedConfigMaps is an API server that has these ConfigMaps.
type fixedConfigMaps struct {
	coreclient.ConfigMapInterface
	all []*corev1.ConfigMap
}

func (f fixedConfigMaps) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.ConfigMap, error) {
	return f.all[slices.IndexFunc(f.all, func(configMap *corev1.ConfigMap) bool { return configMap.Name == name })], nil
}

func TestAShardWithABadRevisionIsDamaged(t *testing.T) {
	packed, err := pack(nil)
	if err != nil {
		t.Fatal(err)
	}
	// Taken for the highest number, the second would outrank every later state.
	for _, bad := range []string{"soon", "99999999999999999999"} {
		var configMaps []*corev1.ConfigMap
		for shard := range Shards {
			head := metav1.ObjectMeta{Name: ShardName("sink", shard), Annotations: map[string]string{annotationRevision: "7", annotationDigest: "same"}}
			configMaps = append(configMaps, &corev1.ConfigMap{ObjectMeta: head, BinaryData: map[string][]byte{shardKey: packed}})
		}
		configMaps[0].Annotations[annotationRevision] = bad

		core, logs := observer.New(zap.InfoLevel)
		ctx := logging.WithLogger(t.Context(), zap.New(core).Sugar())
		snapshot := &Snapshot{workload: "sink", configMaps: fixedConfigMaps{all: configMaps}}
		for range 2 {
			shards, err := snapshot.read(ctx)
			if err != nil || shards[0].complete || shards[0].revision != 0 || shards[1].revision != 7 {
				t.Errorf("%s: read %v: %v", bad, shards, err)
			}
		}
		if logs.Len() != 1 {
			t.Errorf("%s: logged %v, want one line", bad, logs.All())
		}
		if _, err := Saved("sink", configMaps); err == nil || !strings.Contains(err.Error(), "sink-snapshot-0 is damaged") {
			t.Errorf("%s: Saved gives %v", bad, err)
		}
		if isSaved(configMaps[0].ObjectMeta, "same") || !isSaved(configMaps[1].ObjectMeta, "same") {
			t.Errorf("%s: the damaged shard, and only that, must be written again", bad)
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
	before := digests("1")
	after := digests("2")
	differing := 0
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
	mirror := func(at revision) state { return state{entriesOf(t, host("a", "mirrored")), at, true} }
	// The shard of a is of one age, and all others are of another. 0 is for those that are missing.
	snapshot := func(own, others revision) (shards saved) {
		for i, entries := range split(entriesOf(t, host("a", "saved"))) {
			shards[i] = state{nil, others, others > 0}
			if len(entries) > 0 {
				shards[i] = state{entries, own, true}
			}
		}
		return shards
	}
	for name, test := range map[string]struct {
		saved    saved
		mirrored state
		want     string
		complete bool
	}{
		"nothing":                       {},
		"the snapshot":                  {saved: snapshot(2, 1), mirrored: mirror(1), want: "saved", complete: true},
		"a newer mirror":                {saved: snapshot(1, 1), mirrored: mirror(2), want: "mirrored", complete: true},
		"a shard that has fallen back":  {saved: snapshot(1, 9), mirrored: mirror(5), want: "mirrored", complete: true},
		"a mirror fills in for a shard": {saved: snapshot(2, 0), mirrored: mirror(1), want: "saved", complete: true},
		"a part":                        {saved: snapshot(1, 0), want: "saved"},
	} {
		start := test.saved.over(test.mirrored)
		stored, err := storedOf(start.entries)
		var got []string
		for _, entry := range stored.ServiceEntries {
			got = append(got, entry.Spec.Hosts[0])
			if !entry.CreationTimestamp.Time.Equal(epoch) {
				t.Errorf("%s: %s was created at %s", name, entry.Name, entry.CreationTimestamp)
			}
		}
		if err != nil || strings.Join(got, " ") != test.want || start.complete != test.complete {
			t.Errorf("%s: it has %q and is complete %t, want %q and %t: %v", name, got, start.complete, test.want, test.complete, err)
		}
	}
}
