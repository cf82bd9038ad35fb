package plugin

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
)

func TestGapsOfALargeCatalogTakeFewLines(t *testing.T) {
	var gaps []names.Gap
	for i := range 1000 {
		gaps = append(gaps, names.Gap{Name: fmt.Sprint("name", i), Setting: fmt.Sprint("setting", i%2)})
	}
	var short, long strings.Builder
	printGaps(&short, "Gaps", gaps, false)
	printGaps(&long, "Gaps", gaps, true)
	if got := short.String(); strings.Count(got, "\n") != 6 || !strings.Contains(got, "name4 and 497 more") || !strings.Contains(got, "--all-names lists all 1000") {
		t.Errorf("the short form is:\n%s", got)
	}
	if got := strings.Count(long.String(), " name"); got != len(gaps) {
		t.Errorf("the long form has %d names, want %d", got, len(gaps))
	}
}

func TestDatacentersGetValidAndDistinctSourceNames(t *testing.T) {
	if got := datacenterSourceName("consul", "DC2"); got != "consul-dc2" {
		t.Errorf("got %q, want consul-dc2", got)
	}
	long, seen := strings.Repeat("a", 63), map[string]bool{}
	for _, datacenter := range []string{"us-east", "us_east", "us__east", "east_", "east-", long + "1", long + "2"} {
		name := datacenterSourceName("consul", datacenter)
		if faults := validation.IsDNS1123Label(name); len(faults) > 0 || seen[name] {
			t.Errorf("%s gives %q, which is taken or invalid: %q", datacenter, name, faults)
		}
		seen[name] = true
	}
}
