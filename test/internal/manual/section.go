package manual

import (
	"fmt"
	"slices"
)

// Section gives the blocks in one language under a second-level heading of a page. It fails where there are none.
func Section(path, heading, language string) ([]Block, error) {
	page, err := Read(path)
	if err != nil {
		return nil, err
	}
	blocks := slices.DeleteFunc(page.In(language), func(b Block) bool { return b.Heading != heading })
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s has no %s under %q", path, language, heading)
	}
	return blocks, nil
}
