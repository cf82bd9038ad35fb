package pods

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const dataLink = "..data"

// files is the content of a volume, by relative path.
type files map[string]string

func filesOf(data map[string][]byte) files {
	f := files{}
	for key, value := range data {
		f[key] = string(value)
	}
	return f
}

// pick returns the listed keys under their paths, or everything if none is listed.
func (f files) pick(items []corev1.KeyToPath, optional bool) (files, error) {
	if len(items) == 0 {
		return f, nil
	}
	picked := files{}
	for _, item := range items {
		if value, ok := f[item.Key]; ok {
			picked[item.Path] = value
		} else if !optional {
			return nil, fmt.Errorf("key %q not found", item.Key)
		}
	}
	return picked, nil
}

// write replaces the content of dir all at once, in the kubelet's layout: each name is a link
// through ..data, which is itself a link to the current version.
func (f files) write(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	version, err := os.MkdirTemp(dir, "..version")
	if err != nil {
		return err
	}
	keep := map[string]bool{dataLink: true, filepath.Base(version): true}
	var names []string
	for path, content := range f {
		file := filepath.Join(version, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o400)); err != nil {
			return err
		}
		name, _, _ := strings.Cut(path, "/")
		keep[name], names = true, append(names, name)
	}

	next := filepath.Join(dir, "..next")
	if err := errors.Join(os.Symlink(filepath.Base(version), next), os.Rename(next, filepath.Join(dir, dataLink))); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Symlink(filepath.Join(dataLink, name), filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return prune(dir, keep)
}

func prune(dir string, keep map[string]bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !keep[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
