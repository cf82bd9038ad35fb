package chart

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/manual"
)

type schema struct{ Properties map[string]schema }

func TestReferenceHasEveryValue(t *testing.T) {
	page, err := manual.Read("docs/reference/chart.md")
	must(t, err)
	text, err := os.ReadFile(filepath.Join(chart(t), "values.schema.json"))
	must(t, err)
	var root schema
	must(t, json.Unmarshal(text, &root))
	delete(root.Properties, "global")

	var check func(prefix string, s schema)
	check = func(prefix string, s schema) {
		for key, property := range s.Properties {
			switch {
			case strings.Contains(page.Prose, "| "+prefix+key+" |"):
			case len(property.Properties) > 0:
				check(prefix+key+".", property)
			default:
				t.Errorf("%s lacks %s%s", page.Path, prefix, key)
			}
		}
	}
	check("", root)
}

func TestManualsValuesRender(t *testing.T) {
	for _, path := range []string{"docs/guides/helm.md", "docs/guides/install.md"} {
		page, err := manual.Read(path)
		must(t, err)
		found := false
		for _, block := range page.In("yaml") {
			if strings.HasPrefix(block.Text, "# values.yaml\n") {
				found = true
				render(t, block.Text, "--set", "image.repository=registry.example/bridge")
			}
		}
		if !found {
			t.Errorf("%s has no values.yaml", path)
		}
	}
}
