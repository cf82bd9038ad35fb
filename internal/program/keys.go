package program

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	minKeyBytes = 16
	maxKeys     = 8
	rereadAfter = time.Second
)

// KeyFolder is a folder in which each file is one key.
type KeyFolder struct {
	Path string

	mu   sync.Mutex
	keys events.Keys
	err  error
	read time.Time
}

// Keys gives the keys as they were at most a second ago. It fails where there is none.
func (f *KeyFolder) Keys() (events.Keys, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.read) > rereadAfter {
		f.keys, f.err = readKeys(f.Path)
		f.read = time.Now()
	}
	return f.keys, f.err
}

func readKeys(folder string) (events.Keys, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var keys events.Keys
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") { // the kubelet's own files
			continue
		}
		key, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if os.IsNotExist(err) { // It is being rotated out.
			continue
		} else if err != nil {
			return nil, err
		}
		key = bytes.TrimSpace(key)
		if len(key) < minKeyBytes {
			return nil, fmt.Errorf("the signing key %q is shorter than %d bytes", entry.Name(), minKeyBytes)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 || len(keys) > maxKeys {
		return nil, fmt.Errorf("there must be 1 to %d signing keys, but %s has %d: check that the signing Secret exists and holds the keys", maxKeys, folder, len(keys))
	}
	return keys, nil
}
