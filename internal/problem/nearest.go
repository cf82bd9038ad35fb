package problem

import (
	"fmt"

	"github.com/agnivade/levenshtein"
)

// longestCompared bounds the work, since Consul accepts names of any length.
const longestCompared = 256

// nearest gives the name that is the fewest edits away, or "" if over half of the wanted one would have to change.
func nearest(wanted string, names []string) (found string) {
	fewest := len(wanted)/2 + 1
	for _, name := range names {
		if len(name) > longestCompared {
			continue
		}
		edits := levenshtein.ComputeDistance(wanted, name)
		if edits < fewest || edits == fewest && found != "" && name < found {
			found = name
			fewest = edits
		}
	}
	return found
}

// Nearest gives the end of a message about a name that wasn't found. It is empty where no name is near.
func Nearest(wanted string, names []string) string {
	found := nearest(wanted, names)
	if found == "" {
		return ""
	}
	return fmt.Sprintf(" (the nearest is %q)", found)
}
