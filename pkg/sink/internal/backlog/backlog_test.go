package backlog

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

func entry(service, address string) *istio.WorkloadEntry {
	return &istio.WorkloadEntry{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{translate.AnnotationService: service}}, Spec: networking.WorkloadEntry{Address: address},
	}
}

func TestABacklogReplacesItsServicesAlone(t *testing.T) {
	encoded, _, err := Collect([]string{"gone", "web"}, func(service string) []output.Object {
		return map[string][]output.Object{"web": {entry("web", "new")}}[service]
	}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	const firstFormat = "H4sIAAAAAAAAAzWMMQ7DIBRD9x7Dc5Tu7D1F1eEXrAol+VTwCwPi7qWVMlnP1nOHykE4vJIS49JPbnxiQUt525OEm1qOLHD3joMmQUzgOkQ1mVhMWn7oZ372ddNZVa6B9VqYa/Tn4xgLypv+74aQWaYHZZvLY3wB7Iub540AAAA="
	for _, saved := range []string{encoded, firstFormat} {
		ahead, err := Apply(saved, output.Stored{WorkloadEntries: []*istio.WorkloadEntry{entry("gone", "old"), entry("web", "old"), entry("db", "kept")}})
		var got []string
		for _, e := range ahead.WorkloadEntries {
			got = append(got, e.Spec.Address)
		}
		if err != nil || !slices.Equal(got, []string{"new", "kept"}) {
			t.Errorf("%s: got %q and %v", saved, got, err)
		}
	}
	if _, err := Apply(encoded[:len(encoded)/2], output.Stored{}); err == nil {
		t.Error("half a backlog is taken for a whole one")
	}
}

func TestABigBacklogKeepsWhatFits(t *testing.T) {
	var services []string
	for i := range 5000 {
		services = append(services, fmt.Sprint(i))
	}
	encoded, kept, err := Collect(services, func(service string) []output.Object {
		return []output.Object{entry(service, fmt.Sprintf("%x", sha256.Sum256([]byte(service))))}
	}).Encode()
	ahead, applyErr := Apply(encoded, output.Stored{})
	if kept != len(ahead.WorkloadEntries) || err != nil || applyErr != nil || len(encoded) > 128<<10 || kept < 1000 || kept == len(services) {
		t.Errorf("%d bytes hold %d services, with the errors %v and %v", len(encoded), kept, err, applyErr)
	}
}
