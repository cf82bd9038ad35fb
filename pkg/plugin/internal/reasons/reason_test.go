package reasons

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/problem"
)

var reasonInCode = regexp.MustCompile(`(?:NewCondition\(|Reason: +|\.Reason = |[rR]eason\w+ += |Mark(?:False|Unknown)\([\w.]+, )"([A-Z]\w+)"`)

func TestEveryReasonInTheCodeHasANextStep(t *testing.T) {
	used := slices.Clone(problem.Reasons)
	checkout := os.DirFS("../../../..")
	for _, folder := range []string{"pkg", "internal"} {
		err := fs.WalkDir(checkout, folder, func(path string, entry fs.DirEntry, err error) error {
			// The history's reasons are those of log lines and Kubernetes Events.
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/history/") || strings.Contains(path, "/plugin/") {
				return err
			}
			code, err := fs.ReadFile(checkout, path)
			for _, found := range reasonInCode.FindAllSubmatch(code, -1) {
				used = append(used, string(found[1]))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Contains(used, "ConsulUnreachable") || !slices.Contains(used, "SourceSilent") {
		t.Fatalf("the search has found only %q", used)
	}
	for _, name := range used {
		if !slices.ContainsFunc(Sections, func(s Section) bool { return find(name, s.Reasons).Cause != "" }) {
			t.Errorf("%s has no cause and no next step", name)
		}
	}
}

func TestAKindsOwnMeaningComesFirst(t *testing.T) {
	for kind, want := range map[string]string{"ConsulSource": "Broker", "ServiceClaim": "delegation", "Trigger": "Knative"} {
		if next := OfCondition(kind, "SinkNotFound").Next; !strings.Contains(next, want) {
			t.Errorf("the next step for a %s is %q, want one about %s", kind, next, want)
		}
	}
}
