package pins

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// AddJSON notes each plain value of a document under its path, such as spec.ports[0].number.
func (f Facts) AddJSON(group, path string, document json.RawMessage) error {
	children := map[string]json.RawMessage{}
	switch {
	case bytes.HasPrefix(document, []byte("{")):
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(document, &fields); err != nil {
			return err
		}
		for name, field := range fields {
			children[strings.TrimPrefix(path+"."+name, ".")] = field
		}
	case bytes.HasPrefix(document, []byte("[")):
		var items []json.RawMessage
		if err := json.Unmarshal(document, &items); err != nil {
			return err
		}
		if len(items) == 0 {
			f.Add(group, path, "[]")
		}
		for i, item := range items {
			children[fmt.Sprintf("%s[%d]", path, i)] = item
		}
	default:
		f.Add(group, path, string(document))
	}
	for path, child := range children {
		if err := f.AddJSON(group, path, child); err != nil {
			return err
		}
	}
	return nil
}
