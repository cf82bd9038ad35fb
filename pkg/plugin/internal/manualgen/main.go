// Manualgen writes the manual's pages of the plugin's commands and of the reasons. It runs from the top of the checkout.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/reasons"
)

const (
	header = "<!-- This page is generated from %s by `make generate`. Don't edit it. -->\n"

	aboutReasons = `# Reasons and problems

A condition that is False has a reason and a message, and ` + "`kubectl get`" + ` shows the most important reason. One beside
` + "`Ready=True`" + ` is a warning, or else the worst of the problems. A problem concerns one service, and is listed in
` + "`status.problems`. `kn source consul status`" + ` prints the next step of each reason that it finds.
`
)

func main() {
	commands, err := commandsPage()
	if err != nil {
		log.Fatal(err)
	}
	for file, page := range map[string][]byte{"plugin.md": commands, "status.md": reasonsPage()} {
		if err := os.WriteFile("docs/reference/"+file, page, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func commandsPage() ([]byte, error) {
	var page bytes.Buffer
	fmt.Fprintf(&page, header+"# The kn plugin\n\n", "pkg/plugin")
	root := plugin.NewCommand(genericiooptions.NewTestIOStreamsDiscard())
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		var section strings.Builder
		cmd.DisableAutoGenTag = true
		if err := doc.GenMarkdown(cmd, &section); err != nil {
			return nil, err
		}
		// On one page, the root's flags need no repeat, and there are no files to link to.
		text, _, _ := strings.Cut(section.String(), "### Options inherited")
		text, _, _ = strings.Cut(text, "### SEE ALSO")
		page.WriteString(text)
	}
	return append(bytes.TrimSpace(page.Bytes()), '\n'), nil
}

func reasonsPage() []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, header+aboutReasons, "pkg/plugin/internal/reasons")
	for _, section := range reasons.Sections {
		fmt.Fprintf(&page, "\n## %s\n\n| Reason | Cause | What to do |\n|---|---|---|\n", section.Title)
		for _, reason := range section.Reasons {
			names := "`" + strings.Join(reason.Names, "`, `") + "`"
			if reason.Condition != "" {
				names += " in `" + reason.Condition + "`"
			}
			fmt.Fprintf(&page, "| %s | %s | %s |\n", names, reason.Cause, reason.Next)
		}
	}
	return page.Bytes()
}
