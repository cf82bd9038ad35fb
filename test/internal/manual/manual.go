// Package manual reads the project's Markdown pages, so that tests can check what they say.
package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Page is a Markdown file.
type Page struct {
	// Path counts from the top of the checkout.
	Path string
	// Prose is all that is outside the fenced blocks.
	Prose  string
	Blocks []Block
}

// Block is a fenced block, without the indentation of its fence.
type Block struct {
	Language, Text string
	Line           int
	// Heading is the second-level heading that the block stands under.
	Heading string
}

// Pages reads the pages at the top of the checkout and under docs.
func Pages() (pages []Page, err error) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := fs.Glob(os.DirFS(tools.Root()), pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			page, err := Read(path)
			if err != nil {
				return nil, err
			}
			pages = append(pages, page)
		}
	}
	return pages, nil
}

// Read reads one page.
func Read(path string) (Page, error) {
	text, err := os.ReadFile(filepath.Join(tools.Root(), path))
	return parse(path, string(text)), err
}

func parse(path, text string) Page {
	page := Page{Path: path}
	var open *Block
	var indent, heading string
	for i, line := range strings.SplitAfter(text, "\n") {
		before, language, found := strings.Cut(line, "```")
		isFence := found && strings.TrimSpace(before) == ""
		switch {
		case isFence && open == nil:
			open, indent = &Block{Language: strings.TrimSpace(language), Line: i + 1, Heading: heading}, before
		case isFence:
			page.Blocks, open = append(page.Blocks, *open), nil
		case open != nil:
			open.Text += strings.TrimPrefix(line, indent)
		default:
			page.Prose += line
			if title, isHeading := strings.CutPrefix(line, "## "); isHeading {
				heading = strings.TrimSpace(title)
			}
		}
	}
	return page
}

// In gives the page's blocks in one language.
func (p Page) In(language string) (blocks []Block) {
	for _, block := range p.Blocks {
		if block.Language == language {
			blocks = append(blocks, block)
		}
	}
	return blocks
}
