package manual

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

var (
	inlineCode  = regexp.MustCompile("`([^`]+)`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	makeCommand = regexp.MustCompile(`(?m)(?:^\s*|[$;&] |=\S+ )make((?: +[a-z][a-z0-9-]*)+)`)
	makeRule    = regexp.MustCompile(`(?m)^([a-z][a-z0-9-]*):`)
)

func TestParse(t *testing.T) {
	page := parse("page.md", "## Steps\n1. Apply:\n   ```yaml\n   a:\n     b: 1\n   ```\nDone.\n")
	if want := []Block{{Language: "yaml", Text: "a:\n  b: 1\n", Line: 3, Heading: "Steps"}}; !slices.Equal(page.Blocks, want) {
		t.Errorf("got blocks %+v, want %+v", page.Blocks, want)
	}
	if want := "## Steps\n1. Apply:\nDone.\n"; page.Prose != want {
		t.Errorf("got prose %q, want %q", page.Prose, want)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	checked := 0
	for _, page := range allPages(t) {
		for _, target := range captures(link, inlineCode.ReplaceAllString(page.Prose, "")) {
			if strings.Contains(target, ":") {
				continue
			}
			checked++
			file, anchor, _ := strings.Cut(target, "#")
			path := filepath.Join(filepath.Dir(page.Path), cmp.Or(file, filepath.Base(page.Path)))
			if _, err := os.Stat(filepath.Join(tools.Root(), path)); err != nil {
				t.Errorf("%s links to %s, which doesn't exist", page.Path, target)
			} else if anchor != "" && filepath.Ext(path) == ".md" && !slices.Contains(anchors(t, path), anchor) {
				t.Errorf("%s links to %s, but there is no such heading", page.Path, target)
			}
		}
	}
	if checked == 0 {
		t.Error("no link was found")
	}
}

func TestMakeTargetsExist(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(tools.Root(), "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	targets, checked := captures(makeRule, string(makefile)), 0
	for _, page := range allPages(t) {
		code := captures(inlineCode, page.Prose)
		for _, block := range page.Blocks {
			code = append(code, block.Text)
		}
		for _, arguments := range captures(makeCommand, strings.Join(code, "\n")) {
			for target := range strings.FieldsSeq(arguments) {
				checked++
				if !slices.Contains(targets, target) {
					t.Errorf("%s names `make %s`, which doesn't exist", page.Path, target)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no make command was found")
	}
}

func allPages(t *testing.T) []Page {
	t.Helper()
	pages, err := Pages()
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// anchors gives those that GitHub makes of a page's headings.
func anchors(t *testing.T, path string) (names []string) {
	t.Helper()
	page, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, title := range captures(heading, page.Prose) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return names
}

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheManualStaysShort(t *testing.T) {
	const most = 22000
	words := 0
	for _, page := range allPages(t) {
		isForOperators := page.Path == "README.md" || strings.HasPrefix(page.Path, "docs/") && !strings.HasPrefix(page.Path, "docs/development/")
		if !isForOperators || strings.HasPrefix(page.Prose, "<!-- This page is generated") {
			continue
		}
		words += len(strings.Fields(page.Prose))
		for _, block := range page.Blocks {
			words += len(strings.Fields(block.Text))
		}
	}
	if words == 0 || words > most {
		t.Errorf("the manual has %d written words, want at most %d", words, most)
	}
}
