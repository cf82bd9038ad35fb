package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Section gives the blocks in one language under a second-level heading of a page. It fails where there are none.
func Section(path, heading, language string) ([]Block, error) {
	text, err := os.ReadFile(filepath.Join(tools.Root(), path))
	if err != nil {
		return nil, err
	}
	_, section, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := parse(path, section).In(language)
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s has no %s under %q", path, language, heading)
	}
	return blocks, nil
}
