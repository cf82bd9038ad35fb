// Package pins compares what the product offers today with what each release offered.
// test/compat/testdata/README.md describes the files.
package pins

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Facts has the properties of each name, by group, such as those of each flag by command.
type Facts map[string]map[string][]string

// Add notes a name, with any properties that it doesn't have yet.
func (f Facts) Add(group, name string, properties ...string) {
	if f[group] == nil {
		f[group] = map[string][]string{}
	}
	all := f[group][name]
	for _, property := range properties {
		if !slices.Contains(all, property) {
			all = append(all, property)
		}
	}
	f[group][name] = all
}

// String gives the text of a file of pins.
func (f Facts) String() string {
	var text strings.Builder
	for _, group := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "# %s\n", group)
		for _, name := range slices.Sorted(maps.Keys(f[group])) {
			fmt.Fprintln(&text, strings.Join(append([]string{name}, f[group][name]...), "\t"))
		}
	}
	return text.String()
}

func parse(text string) Facts {
	facts, group := Facts{}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			group = heading
		} else {
			fields := strings.Split(line, "\t")
			facts.Add(group, fields[0], fields[1:]...)
		}
	}
	return facts
}

// Keeps names all that a user of the pinned facts would miss.
func (f Facts) Keeps(pinned Facts) error {
	var faults []error
	for _, group := range slices.Sorted(maps.Keys(pinned)) {
		for _, name := range slices.Sorted(maps.Keys(pinned[group])) {
			if today, ok := f[group][name]; !ok {
				faults = append(faults, fmt.Errorf("%s: %s is gone", group, name))
			} else if lost, gained := compare(pinned[group][name], today); len(lost)+len(gained) > 0 {
				faults = append(faults, fmt.Errorf("%s: %s has lost %q and gained %q", group, name, lost, gained))
			}
		}
	}
	return errors.Join(faults...)
}

// compare gives the promises that were lost, and the restrictions and defaults that were gained.
func compare(pinned, today []string) (lost, gained []string) {
	for _, property := range pinned {
		if !strings.HasPrefix(property, "!") && !slices.Contains(today, property) {
			lost = append(lost, property)
		}
	}
	for _, property := range today {
		binds := strings.HasPrefix(property, "!") || strings.HasPrefix(property, "default=")
		if binds && !slices.ContainsFunc(pinned, func(old string) bool { return implies(old, property) }) {
			gained = append(gained, property)
		}
	}
	return lost, gained
}

// implies reports whether all that met the old restriction meets today's.
func implies(old, today string) bool {
	oldName, oldValue, _ := strings.Cut(old, "=")
	name, value, _ := strings.Cut(today, "=")
	oldBound, oldErr := strconv.ParseFloat(oldValue, 64)
	bound, err := strconv.ParseFloat(value, 64)
	if name != oldName || oldErr != nil || err != nil {
		return old == today
	}
	return bound == oldBound || strings.HasPrefix(name, "!max") && bound > oldBound || strings.HasPrefix(name, "!min") && bound < oldBound
}

// Check compares today's facts with a file of every release. While a release is recorded, it writes that file instead.
func Check(file string, today Facts) error {
	if Recording() != "" {
		return Record(file, today.String())
	}
	releases, err := Read(file)
	if err != nil {
		return err
	}
	var faults []error
	for _, release := range releases {
		if err := today.Keeps(parse(release.Text)); err != nil {
			faults = append(faults, fmt.Errorf("this breaks %s/%s:\n%w", release.Name, file, err))
		}
	}
	return errors.Join(faults...)
}

// Release is one release's copy of a file.
type Release struct{ Name, Text string }

// Read gives a file of each release that has it. It fails where none does, or one is empty.
func Read(file string) ([]Release, error) {
	paths, err := filepath.Glob(filepath.Join(folder(), "*", file))
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no release in %s has %s", folder(), file)
	}
	var releases []Release
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if len(text) == 0 {
			return nil, fmt.Errorf("%s is empty", path)
		}
		releases = append(releases, Release{filepath.Base(filepath.Dir(path)), string(text)})
	}
	return releases, nil
}

// Recording names the release whose pins are being written, if any.
func Recording() string { return os.Getenv("COMPAT_RECORD") }

// Record writes a file of the release that is being recorded. It never replaces one.
func Record(file, text string) error {
	dir := filepath.Join(folder(), Recording())
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(filepath.Join(dir, file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	return errors.Join(err, out.Close())
}

func folder() string { return filepath.Join(tools.Root(), "test", "compat", "testdata") }
