package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestKeysFollowTheFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := KeyFolder{Path: t.TempDir()}
		for _, step := range []struct{ file, content, want string }{
			{"..data", "the kubelet's, and no key", "check that the signing Secret exists and holds the keys"},
			{"a", "0123456789abcdef\n", `["0123456789abcdef"] <nil>`},
			{"b", "fedcba9876543210", `["0123456789abcdef" "fedcba9876543210"] <nil>`},
			{"a", "short", `[] the signing key "a" is shorter than 16 bytes`},
		} {
			if err := os.WriteFile(filepath.Join(folder.Path, step.file), []byte(step.content), 0o600); err != nil {
				t.Fatal(err)
			}
			time.Sleep(2 * rereadAfter)
			keys, err := folder.Keys()
			if got := fmt.Sprintf("%q %v", keys, err); !strings.Contains(got, step.want) {
				t.Errorf("after %s: got %s, want %s", step.file, got, step.want)
			}
		}
	})
}
