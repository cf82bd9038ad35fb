package manual

import (
	"regexp"
	"strings"
)

var (
	fileName = regexp.MustCompile(`\A# (In )?(\S+\.\w+)\n`)
	// varying matches timestamps, times of day and the ages in kubectl's tables.
	varying = regexp.MustCompile(`\b(\d{4}-\d\d-\d\dT[\d:.]+Z|\d\d:\d\d:\d\d(\.\d+)?|(\d+[smh])+)\b`)
)

// File gives the file that a block's first line names in a comment, if any. A block that starts with "# In sink.yaml"
// is only a part of its file.
func (b Block) File() (name string, isPart bool) {
	if found := fileName.FindStringSubmatch(b.Text); found != nil {
		return found[2], found[1] != ""
	}
	return "", false
}

// IsStep reports whether a reader is to save or type the block.
func (b Block) IsStep() bool {
	name, _ := b.File()
	return name != "" || b.Language == "sh" || b.Language == "console"
}

// Exchange is a command in a console block, and the output that is shown for it.
type Exchange struct {
	Command, Output string
}

// Exchanges splits the text of a console block at its prompts.
func Exchanges(text string) (all []Exchange) {
	for _, part := range strings.Split("\n"+text, "\n$ ")[1:] {
		command, output, _ := strings.Cut(part, "\n")
		all = append(all, Exchange{command, output})
	}
	return all
}

// Matches reports whether a command printed what is shown, apart from spacing, blank lines, times and ages.
// Three dots stand for any text in a line, or by themselves for any lines.
func (e Exchange) Matches(printed string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(normalize(e.Output)) {
		if line == "...\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(normalize(printed))
}

func normalize(output string) string {
	var plain strings.Builder
	for line := range strings.Lines(varying.ReplaceAllString(output, "<time>")) {
		if words := strings.Fields(line); len(words) > 0 {
			plain.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return plain.String()
}
