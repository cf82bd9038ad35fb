package kube

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConnectLeavesNoChoiceOfContext(t *testing.T) {
	const one, other = "{name: one, context: {cluster: one}}", "{name: other, context: {cluster: one}}"
	for contexts, refused := range map[string]bool{
		"current-context: one, contexts: [" + one + "]":                false,
		"current-context: one, contexts: [" + one + ", " + other + "]": true,
		"contexts: [" + one + "]":                                      true,
		"contexts: []":                                                 true,
	} {
		// Connect sends no request.
		config := "---\n{apiVersion: v1, kind: Config, clusters: [{name: one, cluster: {server: 'https://127.0.0.1:1'}}], " + contexts + "}"
		path := filepath.Join(t.TempDir(), "kubeconfig")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Connect(t.Context(), path, t.TempDir())
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "must have one context") {
			t.Errorf("%s: got %v, want refused=%t", contexts, err, refused)
		}
	}
}
